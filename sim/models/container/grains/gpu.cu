#include "sim/models/container/grains/history.cuh"
#include "sim/models/container/grid/gpu.cuh"

namespace motes::grains {
namespace {

template <class T>
class GrainLoops : public grid::GpuLoops<T> {
 public:
  using grid::GpuLoops<T>::for_each;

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

 private:
  template <class Body>
  void launch(const StepContext& context, const Task& task, VertexRanges ranges, const Body& body) {
    const cuda::Queue& gpu = cuda::queue_of(context);
    const grid::Binning<T> binning =
        body.accelerations.x == nullptr ? this->binning_after_integration(context) : grid::Binning<T>{};
    const auto block =
        static_cast<unsigned>(this->choose_block(context, getenv("HB") ? atoi(getenv("HB")) : 128));
    if (getenv("CO"))
      cudaFuncSetAttribute(history_kernel<T, Body>, cudaFuncAttributePreferredSharedMemoryCarveout,
                           atoi(getenv("CO")));
    const std::size_t shared_bytes = block * TouchingGrains<T>::capacity * sizeof(std::uint32_t);
    this->in_pieces(context, task, ranges, [&](const VertexRange& part) {
      history_kernel<<<cuda::blocks_for(part.count, block), block, shared_bytes, gpu.stream()>>>(body, binning,
                                                                                                 part);
    });
  }
};

template <class T>
using GpuStepper = GrainStepper<GrainLoops<T>>;

}  // namespace

std::unique_ptr<Stepper> make_gpu(const SimulationConfig& config) {
  return make_in_precision<GpuStepper>(config);
}

}  // namespace motes::grains
