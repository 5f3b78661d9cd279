#include "sim/models/gravity/gpu.cuh"
#include "sim/models/nbody/kernels.cuh"
#include "sim/models/nbody/params.hpp"

namespace motes::nbody {
namespace {

// More hosts a thread spend less on passing sums round; fewer share out a small count better.
template <class T>
constexpr int many_hosts = sizeof(T) == sizeof(float) ? 8 : 4;
constexpr int few_hosts = 2;

struct LaunchShape {
  int hosts;
  int warps;
  Tiling tiling;
  std::int64_t meetings_per_launch;
};

// The shape whose busiest multiprocessor is done soonest. The chosen block size is a limit.
template <class T>
LaunchShape choose_shape(const GpuInfo& gpu, std::int64_t count, int block_size) {
  LaunchShape best{};
  double least = HUGE_VAL;
  for (const int hosts : {many_hosts<T>, few_hosts}) {
    for (int warps = std::clamp(block_size / 32, 1, most_warps); warps > 0; warps /= 2) {
      const Tiling tiling = Tiling::of(count, std::int64_t{32} * hosts * warps);
      // Under about six warps a multiprocessor, latencies show. Small tiles leave more sums to collect.
      const double crowd =
          std::max(std::ceil(static_cast<double>(tiling.meetings()) / gpu.multiprocessors) * warps, 6.0);
      const double cost = crowd * (hosts + 0.4) * static_cast<double>(tiling.tile_size + 32);
      if (cost >= least) continue;
      least = cost;
      best = {hosts, warps, tiling, 0};
    }
  }
  // A multiprocessor manages about 5 pairs a cycle. A launch takes up to 20 ms, and 2 MB of scratch for each.
  const auto size = static_cast<double>(best.tiling.tile_size);
  const double rate = 5 * gpu.clock_hz / (sizeof(T) == sizeof(float) ? 1 : 2 * gpu.fp64_slowdown);
  const double each = std::max(std::min(0.02 * rate / (size * size), 2e6 / (6 * sizeof(T) * size)), 1.0);
  best.meetings_per_launch =
      std::min(static_cast<std::int64_t>(each) * gpu.multiprocessors, best.tiling.meetings());
  return best;
}

template <class T>
class GpuStepper final : public gravity::GpuStepper<T> {
 public:
  [[nodiscard]] std::size_t scratch_bytes() const override {
    return gravity::GpuStepper<T>::scratch_bytes() + slots_.bytes();
  }

  [[nodiscard]] std::optional<double> occupancy() const override { return last_launch_.occupancy(); }

 protected:
  Workers workers(const StepContext& context) override {
    const LaunchShape shape = shape_for(context);
    return {nullptr, shape.tiling.tile_size, 32 * shape.warps};
  }

  bool sum_attractions(const StepContext& context, const gravity::Params<T>& params) override {
    GpuQueue& gpu = *context.gpu;
    const LaunchShape shape = shape_for(context);
    const std::int64_t meetings = shape.tiling.meetings();
    const std::int64_t slots = 2 * shape.meetings_per_launch * shape.tiling.tile_size;
    slots_.fit(MemorySpace::device, 3 * static_cast<std::size_t>(slots) * sizeof(T));
    const auto meet = shape.hosts == few_hosts ? meet_kernel<T, few_hosts> : meet_kernel<T, many_hosts<T>>;
    last_launch_.note(context, meet, 32 * shape.warps);
    const Field<T> field{this->workspace().points, params.count, params.softening_squared};

    for (std::int64_t first = 0; first < meetings; first += shape.meetings_per_launch) {
      if (first > 0) gpu.wait();
      if (context.control.cancelled()) return false;
      context.control.report(first, meetings);
      const Batch<T> batch{shape.tiling, first, std::min(first + shape.meetings_per_launch, meetings),
                           vectors_in<T>(slots_, slots)};
      gpu.time(
          forces_task(context.config, static_cast<double>(batch.end - first) / static_cast<double>(meetings)),
          [&] {
            meet<<<static_cast<unsigned>(batch.end - first), 32 * shape.warps, 0, gpu.stream()>>>(field, batch);
            collect_kernel<<<cuda::blocks_for(params.count, 64), 64, 0, gpu.stream()>>>(batch, params.count,
                                                                                        this->attractions());
          });
    }
    return true;
  }

 private:
  static LaunchShape shape_for(const StepContext& context) {
    return choose_shape<T>(context.gpu->info(), context.state.count, context.config.execution.block_size);
  }

  Buffer slots_;
  cuda::LaunchRecord last_launch_;
};

}  // namespace

std::unique_ptr<Stepper> make_gpu(const SimulationConfig& config) {
  return make_in_precision<GpuStepper>(config);
}

}  // namespace motes::nbody
