#include "sim/models/gravity/fmm/branch.cuh"
#include "sim/models/gravity/fmm/params.hpp"
#include "sim/models/gravity/fmm/traversal.hpp"

namespace motes::fmm {
namespace {

// So many take at most 30 ms, even if every attempt of each reaches the limit on its tests.
template <class T>
std::uint32_t branches_per_launch(const DeviceInfo& gpu) {
  constexpr double instructions = 250.0 * Branch<T>::max_tests * (Branch<T>::attempts - 1);
  const double per_second = 128 * gpu.clock_hz / (sizeof(T) == sizeof(float) ? 1 : gpu.fp64_slowdown);
  return static_cast<std::uint32_t>(gpu.multiprocessors * std::max(0.03 * per_second / instructions, 1.0));
}

template <class T>
class GpuTraversal final : public DualTraversal<T> {
 public:
  bool run(const StepContext& context, const tree::Walk<T>& tree_walk, const tree::Targets& targets) override {
    cuda::Queue& gpu = cuda::queue_of(context);
    const DualWalk<T> walk = this->allocate(context, tree_walk, targets);
    bool completed = false;
    gpu.time({Stage::kernel, "far field"}, [&] { completed = walk_branches(context, walk, targets); });
    if (!completed) {
      tally_.abandon(gpu);
      return false;
    }
    gpu.add_work([this, &config = context.config, branches = static_cast<double>(targets.branches.size())] {
      return far_field_work(config, branches, branches > 0 ? tally_.first() : 0);
    });

    const auto done = scheduler_.run(context, GroupWalker<T>{walk}, targets.groups);
    if (done) gpu.add_work([work = group_work(context.config, *done)] { return work; });
    return done.has_value();
  }

  [[nodiscard]] std::size_t bytes() const override { return DualTraversal<T>::bytes() + scheduler_.bytes(); }
  [[nodiscard]] std::optional<double> occupancy() const override { return scheduler_.occupancy(); }

 private:
  bool walk_branches(const StepContext& context, const DualWalk<T>& walk, const tree::Targets& targets) {
    const cuda::Queue& gpu = cuda::queue_of(context);
    start_kernel<<<1, 1, 0, gpu.stream()>>>(walk);
    const std::uint32_t per_launch = branches_per_launch<T>(gpu.info());
    std::uint32_t first = 0;
    for (const std::uint32_t count : targets.branches_in_level) {
      for (std::uint32_t done = 0; done < count; done += per_launch) {
        if (done > 0) gpu.wait();
        if (context.control.cancelled()) return false;
        branch_kernel<<<std::min(per_launch, count - done), branch_threads, 0, gpu.stream()>>>(
            walk, targets.branches.data(), first + done,
            tally_.counter(gpu, first + std::min(done + per_launch, count) == targets.branches.size()));
      }
      first += count;
    }
    return true;
  }

  cuda::Tally tally_;
  tree::GroupScheduler<T> scheduler_;
};

}  // namespace

std::unique_ptr<Stepper> make_gpu(const SimulationConfig& config) {
  if (config.precision == Precision::f64)
    return tree::make_gpu_stepper<double>(std::make_unique<GpuTraversal<double>>());
  return tree::make_gpu_stepper<float>(std::make_unique<GpuTraversal<float>>());
}

}  // namespace motes::fmm
