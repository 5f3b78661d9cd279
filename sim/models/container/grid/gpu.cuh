#pragma once

#include "sim/models/container/grid/kernels.cuh"
#include "sim/models/container/rigid/bodies.hpp"
#include "sim/models/container/rigid/gpu.cuh"
#include "sim/solids/waiting.hpp"

namespace motes::grid {

// The GPU's half of a GridStepper.
template <class T>
class GpuLoops {
 public:
  using Element = T;
  using Sorted = SortedPacks<T>;

  static void generate(const StepContext& context, const Fill& fill) {
    const Buffer runs(cuda::device_space(), fill.runs.size() * sizeof(SiteRun));
    cuda::copy(runs.data(), fill.runs.data(), runs.bytes());
    cuda::generate_in_pieces(context, [&](const VertexRange& range) {
      cuda::launch(context, generate_kernel<T>, range.count, fill.lattice, runs.data<SiteRun>(),
                   std::ssize(fill.runs), context.state.particles<T>(), range);
    });
  }

  void allocate(const StepContext& context, const Cells<T>& cells, std::int64_t stride, int passes) {
    stride_ = static_cast<std::size_t>(stride);
    sort_.allocate(context, cells, stride);
    lists_.fit(cuda::device_space(), passes > 1 ? (max_masks * sizeof(NeighbourMask) + 1) * stride_ : 0);
  }

  void sort(const StepContext& context, const Cells<T>& /*cells*/) { sort_.run(context); }
  [[nodiscard]] Sorted sorted() const { return sort_.sorted(); }

  template <class Pass>
  bool run(const StepContext& context, const Params<T>& params, const Pass& pass, const Results<T>& results) {
    cuda::Queue& gpu = cuda::queue_of(context);
    const std::int64_t piece = per_launch(gpu.info());
    for (std::int64_t first = 0; first < params.count; first += piece) {
      if (first > 0) gpu.wait();
      if (context.control.cancelled()) {
        tally_.abandon(gpu);
        return false;
      }
      context.control.report(first, params.count);
      gpu.time({Stage::kernel, Pass::cost.name}, [&] {
        launch_pass(context, params, pass, arrays(context, results),
                    {first, std::min(piece, params.count - first)});
      });
    }
    add_pass_work<Pass>(context);
    return true;
  }

  // Whether `run_and_integrate` may take the place of the last pass. It cannot be cancelled, so it must be
  // short.
  static bool fuses(const StepContext& context) {
    return context.state.count <= 8 * per_launch(cuda::queue_of(context).info());
  }

  // A graph needs this: with several launches, `run` waits for the GPU between them.
  static bool has_one_launch_per_pass(const StepContext& context) {
    return context.state.count <= per_launch(cuda::queue_of(context).info());
  }

  // If there are free solids, `push_and_integrate` must follow.
  template <class Pass>
  void run_and_integrate(const StepContext& context, const Params<T>& params, const Pass& pass,
                         const Results<T>& results, VertexRanges ranges, bool has_bodies) {
    PassArrays<T> all = arrays(context, results);
    all.integrates = true;
    all.particles = context.state.particles<T>();
    all.near_solid = has_bodies ? coupling_.near_solid() : nullptr;
    all.binning = binning_after_integration(context);
    Task task = integrate_task(context.config, ranges.front().vertices != nullptr);
    task.name = Pass::cost.name;
    task.work.bytes -= bytes_saved_by_fusion * static_cast<double>(params.count);
    in_pieces(context, task, ranges,
              [&](const VertexRange& part) { launch_pass(context, params, pass, all, part); });
    add_pass_work<Pass>(context);
  }

  // The solver and the pushes run beside the forces. The particles near a solid are integrated after both.
  template <class Coupler>
  void push_and_integrate(const StepContext& context, const rigid::Solver<T>& solver, const Coupler& pushes,
                          VertexRanges ranges, const Integrator<T, Sorted>& integrator) {
    coupling_.solve_and_push(context, rigid::solver_task(), solver, pushes);
    launch_over(context, rigid::coupling_task(context.config, "pushes"), ranges, integrator,
                binning_after_integration(context), coupling_.near_solid());
  }

  template <class Body>
  void for_each(const StepContext& context, const Task& task, VertexRanges ranges, const Body& body) {
    Binning<T> binning{};  // NOLINT(misc-const-correctness): only some bodies change it
    if constexpr (requires { body.flow; }) binning = sort_.bin_ahead(context);
    if constexpr (std::is_same_v<Body, Integrator<T, Sorted>>) binning = binning_after_integration(context);
    if constexpr (!in_double && requires { body.without_shapes(); }) {
      if (!body.params.walls.has_shapes) {
        launch_over(context, task, ranges, body.without_shapes(), binning);
        return;
      }
    }
    launch_over(context, task, ranges, body, binning);
  }

  template <class Law>
  void for_each(const StepContext& context, const Task& task, VertexRanges /*ranges*/,
                const rigid::Coupler<T, Sorted, Law>& coupler) {
    coupling_.couple(context, task, coupler);
  }

  void solve(const StepContext& context, const Task& task, const rigid::Solver<T>& solver) {
    coupling_.solve(context, task, solver);
  }

  void recolour(const StepContext& context, VertexRanges ranges, const Shades& shades) const {
    cuda::recolour<T>(context, ranges, {nullptr, last_block_, last_block_, last_team_size_}, shades);
  }

  [[nodiscard]] std::size_t bytes() const { return sort_.bytes() + lists_.bytes() + coupling_.bytes(); }
  [[nodiscard]] std::optional<double> occupancy() const { return last_launch_.occupancy(); }

 protected:
  [[nodiscard]] CellSort<T>& cell_sort() { return sort_; }

  // Only float has kernels without the code for shapes, to save compiling more.
  static constexpr bool in_double = sizeof(T) == sizeof(double);

  // For a loop over neighbours. A block holds its registers until its slowest warp ends, so small ones are
  // fastest. It must hold whole teams.
  int choose_block(const StepContext& context) {
    return last_block_ = static_cast<int>(round_up(std::min(context.config.execution.block_size, 128), 4));
  }

  // Inlets and drains move particles after the integration.
  Binning<T> binning_after_integration(const StepContext& context) {
    return has_flow(context.config.scene->physics.setup.as<Container>()) ? Binning<T>{}
                                                                         : sort_.bin_ahead(context);
  }

  // Times `launch(part)` for parts of the ranges.
  template <class Launch>
  static void in_pieces(const StepContext& context, const Task& task, VertexRanges ranges,
                        const Launch& launch) {
    const std::int64_t piece = per_launch(cuda::queue_of(context).info());
    cuda::queue_of(context).time(task, [&] {
      for (const VertexRange& range : ranges) {
        for (std::int64_t done = 0; done < range.count; done += piece)
          launch(range.part(done, std::min(piece, range.count - done)));
      }
    });
  }

 private:
  // The accelerations are neither written nor read, and the sorted particle is read only once.
  static constexpr double bytes_saved_by_fusion = 14 * sizeof(T);

  // Each launch lasts up to about 20 ms, for the display watchdog and for cancelling.
  static std::int64_t per_launch(const DeviceInfo& gpu) {
    return static_cast<std::int64_t>(gpu.multiprocessors * 2e5 /
                                     (sizeof(T) == sizeof(float) ? 1 : gpu.fp64_slowdown));
  }

  static std::uint32_t team_size(const StepContext& context) {
    constexpr std::int64_t max_per_multiprocessor = 256;
    return context.state.count <= max_per_multiprocessor * cuda::queue_of(context).info().multiprocessors ? 4
                                                                                                          : 1;
  }

  [[nodiscard]] PassArrays<T> arrays(const StepContext& context, const Results<T>& results) const {
    return {sorted(), results, lists(), {}, team_size(context)};
  }

  template <class Pass>
  void launch_pass(const StepContext& context, const Params<T>& params, const Pass& pass, PassArrays<T> all,
                   const VertexRange& range) {
    const auto kernel = params.walls.has_shapes ? pass_kernel<Pass, T, true> : pass_kernel<Pass, T, in_double>;
    const auto block = static_cast<unsigned>(choose_block(context));
    last_launch_.note(context, kernel, last_block_);
    last_team_size_ = all.team_size;
    all.pairs = tally_.counter(cuda::queue_of(context), range.first + range.count == params.count);
    // Counting in every block would slow a timed step by up to 5%, and so skew its tasks' shares.
    const unsigned blocks = cuda::blocks_for(range.count * all.team_size, block);
    all.pairs.stride = (blocks / 1024) | 1U;
    kernel<<<blocks, block, 0, cuda::queue_of(context).stream()>>>(pass, params, all, range);
  }

  template <class Pass>
  void add_pass_work(const StepContext& context) const {
    cuda::queue_of(context).add_work([this, &config = context.config] {
      // A second pass tests only the pairs that the first one found.
      return pass_work(config, Pass::cost, Pass::is_first ? tally_.first() : tally_.second(), tally_.second());
    });
  }

  template <class Body>
  static constexpr int registers_of() {
    if constexpr (requires { Body::gpu_registers; }) {
      return Body::gpu_registers;
    } else {
      return 64;
    }
  }

  template <class Body>
  void launch_over(const StepContext& context, const Task& task, VertexRanges ranges, const Body& body,
                   const Binning<T>& binning, const std::uint8_t* only = nullptr) const {
    in_pieces(context, task, ranges, [&](const VertexRange& part) {
      cuda::launch(context, particle_kernel<Body, registers_of<Body>(), T>, part.count, body, binning, only,
                   part);
    });
  }

  [[nodiscard]] NeighbourLists lists() const {
    if (lists_.bytes() == 0) return {};
    return {lists_.data<NeighbourMask>(),
            lists_.data<std::uint8_t>() + max_masks * sizeof(NeighbourMask) * stride_,
            static_cast<std::uint32_t>(stride_)};
  }

  std::size_t stride_ = 0;
  CellSort<T> sort_;
  Buffer lists_;
  rigid::GpuCoupling coupling_;
  cuda::Tally tally_;
  cuda::LaunchRecord last_launch_;
  int last_block_ = 128;
  std::uint32_t last_team_size_ = 1;
};

}  // namespace motes::grid
