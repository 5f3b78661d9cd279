#include "sim/models/gravity/cpu.hpp"

#include "sim/models/tree/cpu_tree.hpp"
#include "sim/models/tree/params.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/models/tree/cpu.cpp"
#include <hwy/foreach_target.h>

#include "sim/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace motes::tree::HWY_NAMESPACE {
namespace {

template <class T>
HWY_FLATTEN Interactions attract_simd(const GroupWalk<T>& walk) {
  return walk_group<motes::HWY_NAMESPACE::SimdLanes<T>, Attraction>(walk);
}

template <class T>
HWY_FLATTEN Interactions potential_simd(const GroupWalk<T>& walk) {
  return walk_group<motes::HWY_NAMESPACE::SimdLanes<T>, Potential>(walk);
}

}  // namespace
}  // namespace motes::tree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace motes::tree {
namespace {

template <class T>
Interactions walk_potential(const GroupWalk<T>& walk) {
  HWY_EXPORT_T(Table, potential_simd<T>);
  return HWY_DYNAMIC_DISPATCH_T(Table)(walk);
}

template <class T>
Interactions walk_with_simd(const GroupWalk<T>& walk) {
  HWY_EXPORT_T(Table, attract_simd<T>);
  return HWY_DYNAMIC_DISPATCH_T(Table)(walk);
}

template <class T>
Interactions walk_scalar(const GroupWalk<T>& walk) {
  return walk_group<ScalarLanes<T>, Attraction>(walk);
}

// Returns nothing if cancelled.
template <class T>
std::optional<Interactions> walk_all(const CpuTree<T>& tree, Interactions (*walk)(const GroupWalk<T>&),
                                     T softening_squared, const Vec3Array<T>& sums, int threads,
                                     JobControl& control, cpu::WorkLog* log = nullptr) {
  std::atomic<std::uint64_t> with_bodies = 0;
  std::atomic<std::uint64_t> with_cells = 0;
  const bool completed = cpu::for_pieces(threads, tree.group_count(), [&](std::int64_t group) {
    if (control.cancelled()) return false;
    const GroupWalk<T> one = tree.walk(group, softening_squared, sums);
    const Interactions done = walk(one);
    const Range bodies = one.nodes[one.group].links.bodies;
    if (log != nullptr) log->note({one.order + bodies.first, bodies.count});
    with_bodies += done.with_bodies;
    with_cells += done.with_cells;
    control.report(group, tree.group_count());
    return true;
  });
  return completed ? std::optional(Interactions{with_bodies, with_cells}) : std::nullopt;
}

// With G = 1. `potentials` is scratch memory for one vector per point. Returns nothing if cancelled.
template <class T>
std::optional<double> sum_potential(CpuTree<T>& tree, std::span<const PointMass<T>> points, T theta,
                                    T softening_squared, const Vec3Array<T>& potentials, int threads,
                                    JobControl& control) {
  tree.sort(points, threads);
  if (control.cancelled()) return std::nullopt;
  tree.build(theta, threads);
  if (!walk_all<T>(tree, walk_potential<T>, softening_squared, potentials, threads, control))
    return std::nullopt;
  double energy = 0;
  for (std::size_t i = 0; i < points.size(); ++i) energy -= 0.5 * points[i].mass * potentials.x[i];
  return energy;
}

template <class T>
class CpuStepper final : public gravity::CpuStepper<T>, public PotentialEstimator {
 public:
  CpuStepper() : gravity::CpuStepper<T>(gravity::ForceMethod::tree) {}

  [[nodiscard]] std::size_t scratch_bytes() const override {
    return gravity::CpuStepper<T>::scratch_bytes() + tree_.bytes();
  }

  [[nodiscard]] Outline outline(const StepContext& /*context*/) const override { return tree_.outline(); }

  std::optional<double> estimate_potential_energy(const StepContext& context) override {
    const gravity::Params<T> params = this->load_current_points(context);
    return sum_potential<T>(tree_, {this->workspace().points, static_cast<std::size_t>(params.count)},
                            T(opening_angle), params.softening_squared, this->attractions(),
                            context.config.execution.threads, context.control);
  }

 protected:
  cpu::WorkLog& log() override { return log_; }

  bool sum_attractions(const StepContext& context, const gravity::Params<T>& params) override {
    const SimulationConfig& config = context.config;
    const int threads = config.execution.stepping_threads();
    Timeline& timeline = context.timeline;
    timeline.time(sort_task(config, CpuTree<T>::sort_passes), Track::worker, [&] {
      tree_.sort({this->workspace().points, static_cast<std::size_t>(params.count)}, threads);
    });
    if (context.control.cancelled()) return false;
    timeline.time(build_task(config), Track::worker,
                  [&] { tree_.build(T(config.parameters["theta"]), threads); });
    log_.fit(params.count);
    std::optional<Interactions> done;
    timeline.time({Stage::kernel, "forces"}, Track::worker, [&] {
      done = walk_all<T>(tree_, config.execution.backend == Backend::cpu ? walk_with_simd<T> : walk_scalar<T>,
                         params.softening_squared, this->attractions(), threads, context.control, &log_);
    });
    if (!done) return false;
    timeline.add_work(
        walk_work(config, static_cast<double>(done->with_bodies), static_cast<double>(done->with_cells)));
    return true;
  }

 private:
  CpuTree<T> tree_;
  cpu::WorkLog log_{1};
};

}  // namespace

std::optional<double> potential_energy(std::span<const Body> bodies, double strength, double softening,
                                       int threads, JobControl& control) {
  std::vector<PointMass<double>> points(bodies.size());
  std::ranges::transform(bodies, points.begin(),
                         [](const Body& body) { return PointMass<double>{body.position, body.mass}; });
  CpuTree<double> tree;
  std::vector<double> potentials(bodies.size());
  std::vector<double> unused(bodies.size());
  const std::optional<double> energy =
      sum_potential<double>(tree, points, 0.5, softening * softening,
                            {potentials.data(), unused.data(), unused.data()}, threads, control);
  return energy ? std::optional(strength * *energy) : std::nullopt;
}

std::unique_ptr<Stepper> make_cpu(const SimulationConfig& config) {
  return make_in_precision<CpuStepper>(config);
}

}  // namespace motes::tree
#endif
