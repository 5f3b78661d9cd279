#include "sim/models/container/grains/history.cuh"
#include "sim/models/container/grid/gpu.cuh"

namespace motes::grains {
namespace {

template <class T>
class GrainLoops : public grid::GpuLoops<T> {
 public:
  using grid::GpuLoops<T>::for_each;

  // Reading each record's spin takes longer than the whole sort, so the sort carries the last step's if it can.
  void for_each(const StepContext& context, const Task& task, VertexRanges ranges, const SpinCopy<T>& copy) {
    if (this->cell_sort().carries()) return;
    packed_spins_.fit(cuda::device_space(),
                      static_cast<std::size_t>(context.state.count) * sizeof(grid::Packed<T>));
    for_each(context, task, ranges, PackedSpinCopy<T>{copy, packed_spins()});
  }

  void for_each(const StepContext& context, const Task& task, VertexRanges ranges,
                const HistoryStep<T, grid::SortedPacks<T>>& body) {
    if constexpr (!GrainLoops::in_double) {
      if (!body.params.walls.has_shapes) {
        launch(context, task, ranges, body.without_shapes());
        return;
      }
    }
    launch(context, task, ranges, body);
  }

  [[nodiscard]] std::size_t bytes() const { return grid::GpuLoops<T>::bytes() + packed_spins_.bytes(); }

 private:
  [[nodiscard]] PackedSpins<T> packed_spins() const { return {packed_spins_.data<grid::Packed<T>>()}; }

  template <class Body>
  void launch(const StepContext& context, const Task& task, VertexRanges ranges, const Body& body) {
    const cuda::Queue& gpu = cuda::queue_of(context);
    const grid::Binning<T> binning =
        body.accelerations.x == nullptr ? this->binning_after_integration(context) : grid::Binning<T>{};
    const auto block = static_cast<unsigned>(this->choose_block(context));
    const std::size_t shared_bytes = block * TouchingGrains<T>::capacity * sizeof(std::uint32_t);
    this->in_pieces(context, task, ranges, [&](const VertexRange& part) {
      history_kernel<<<cuda::blocks_for(part.count, block), block, shared_bytes, gpu.stream()>>>(
          body, binning, packed_spins(), part);
    });
    if (body.accelerations.x == nullptr) this->cell_sort().carry(body.spins, packed_spins().packs);
  }

  Buffer packed_spins_;
};

template <class T>
using GpuStepper = GrainStepper<GrainLoops<T>>;

}  // namespace

std::unique_ptr<Stepper> make_gpu(const SimulationConfig& config) {
  return make_in_precision<GpuStepper>(config);
}

}  // namespace motes::grains
