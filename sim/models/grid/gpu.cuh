#pragma once

#include "sim/models/grid/kernels.cuh"
#include "sim/models/grid/stepper.hpp"

namespace motes::grid {

template <class Physics, class T>
class GpuStepper final : public StepperBase<Physics, T> {
 public:
  void generate(const StepContext& context) override {
    const Fill fill = Physics::fill(context.config);
    const Buffer runs(MemorySpace::device, fill.runs.size() * sizeof(SiteRun));
    cuda::copy(runs.data(), fill.runs.data(), runs.bytes());
    cuda::generate_in_pieces(context, [&](const VertexRange& range) {
      cuda::launch(context, generate_kernel<T>, range.count, fill.lattice, runs.data<SiteRun>(),
                   std::ssize(fill.runs), context.state.particles<T>(), range);
    });
  }

  bool prepare(const StepContext& context) override {
    GpuQueue& gpu = *context.gpu;
    const Params<T> params = this->params_for(context);
    const Particles<T> particles = context.state.particles<T>();
    const std::uint32_t cells = params.cells.count();
    gpu.time(build_task(context.config, cells),
             [&] { fill_bins(context, params.cells, bins(), counter_words, scan_scratch_); });
    gpu.time(sort_task(context.config), [&] {
      cuda::launch(context, move_kernel<T>, params.count, particles, params.count, bins(),
                   neighbourhood().sorted);
    });
    return Physics::sum(context.config, params,
                        [&](const auto& pass) { return this->run(context, params, pass); });
  }

  void integrate(const StepContext& context, VertexRanges ranges) override {
    cuda::launch_over(context, integrate_task(context.config, ranges.front().vertices != nullptr), ranges,
                      integrate_kernel<T>, this->params_for(context), neighbourhood(),
                      context.state.particles<T>(), tally_.on_host());
    this->advance_container(context);
  }

  void pack(const StepContext& context, VertexRanges ranges) override {
    cuda::launch_over(context, pack_task(context.config), ranges, pack_kernel<T>, this->params_for(context),
                      context.state.particles<T>());
  }

  void recolour(const StepContext& context, VertexRanges ranges) override {
    cuda::recolour<T>(context, ranges, cuda::in_blocks(context), this->shades(context));
  }

  [[nodiscard]] std::size_t scratch_bytes() const override {
    return StepperBase<Physics, T>::scratch_bytes() + sorted_.bytes() + words_.bytes() + cells_.bytes() +
           scan_scratch_.bytes();
  }

  [[nodiscard]] std::optional<double> occupancy() const override { return last_launch_.occupancy(); }

 protected:
  void allocate(const StepContext& /*context*/, const Cells<T>& cells) override {
    sorted_.fit(MemorySpace::device, this->template bytes_of<Packed<T>>(2));
    words_.fit(MemorySpace::device, this->template bytes_of<std::uint32_t>(3));
    cells_.fit(MemorySpace::device, cell_bytes(cells.count()));
  }

 private:
  // The pair counters precede the cells in one buffer, so that they are cleared together.
  static constexpr std::uint32_t counter_words = sizeof(cuda::Counts) / sizeof(std::uint32_t);

  static std::size_t cell_bytes(std::uint32_t cells) {
    return sizeof(cuda::Counts) + (cells + 1) * sizeof(std::uint32_t);
  }

  [[nodiscard]] Bins bins() const {
    auto* const words = words_.data<std::uint32_t>();
    return {cells_.data<std::uint32_t>() + counter_words, words, words + this->stride(),
            words + 2 * this->stride()};
  }

  [[nodiscard]] Neighbourhood<T> neighbourhood() const {
    auto* const packs = sorted_.data<Packed<T>>();
    return {{packs, packs + this->stride(), this->ids()},
            bins().starts,
            this->acceleration(),
            this->densities(),
            cells_.data<cuda::Counts>()};
  }

  template <class Pass>
  bool run(const StepContext& context, const Params<T>& params, const Pass& pass) {
    GpuQueue& gpu = *context.gpu;
    // Each launch lasts up to about 20 ms, for the display watchdog and for cancelling.
    const auto per_launch = static_cast<std::int64_t>(
        gpu.info().multiprocessors * 2e5 / (sizeof(T) == sizeof(float) ? 1 : gpu.info().fp64_slowdown));
    last_launch_.note(context, pass_kernel<Pass, T>);
    for (std::int64_t first = 0; first < params.count; first += per_launch) {
      if (first > 0) gpu.wait();
      if (context.control.cancelled()) return false;
      context.control.report(first, params.count);
      const Run particles{static_cast<std::uint32_t>(first),
                          static_cast<std::uint32_t>(std::min(first + per_launch, params.count))};
      gpu.time({Stage::kernel, Pass::cost.name}, [&] {
        cuda::launch(context, pass_kernel<Pass, T>, particles.end - particles.begin, pass, params,
                     neighbourhood(), particles);
      });
    }

    gpu.add_work([this, &config = context.config] {
      return pass_work(config, Pass::cost, tally_.first(), tally_.second());
    });
    return true;
  }

  Buffer sorted_;
  Buffer words_;
  Buffer cells_;
  Buffer scan_scratch_;
  cuda::Tally tally_;
  cuda::LaunchRecord last_launch_;
};

}  // namespace motes::grid
