#pragma once

#include "sim/core/model.hpp"
#include "sim/core/vectors.hpp"
#include "sim/models/container/grains/contact_history.hpp"
#include "sim/models/container/grid/fill.hpp"
#include "sim/models/container/grid/flow.hpp"
#include "sim/models/container/grid/gauges.hpp"
#include "sim/models/container/grid/pose.hpp"
#include "sim/models/container/rigid/bodies.hpp"
#include "sim/solids/container.hpp"
#include "sim/solids/waiting.hpp"

namespace motes::grid {

// A step sorts a copy of the particles, sums over neighbours there, and only then writes the state, in the new
// order; until then it can be abandoned. Neighbours are searched in every sub-step: a fast particle moves a
// tenth of a spacing in one, so a list with a skin would not last.
//
// `Loops` is CpuLoops, GpuLoops or WebgpuLoops. `Physics` has scales(config), fill(config), the number of its
// `passes`, sum(config, params, run), which calls `run` with each pass, and gauge_law(config, params, state).
// Its coupling_law(config, params, state, ids, spins) is for rigid::Coupling.
template <class Physics, class Loops>
class GridStepper : public Stepper {
 public:
  using T = typename Loops::Element;
  using Sorted = typename Loops::Sorted;

  void generate(const StepContext& context) final { Loops::generate(context, Physics::fill(context.config)); }

  void invalidate() final {
    scales_.reset();
    repeats_ = false;
  }

  bool prime(const StepContext& context) final {
    if (scales_) return true;
    // The extra padding lets a SIMD load start at the last particle.
    stride_ = round_up(context.state.count, array_padding) + array_padding;
    vectors_.fit(context.state.space(), 3 * sizeof(T) * static_cast<std::size_t>(stride_));
    fit_bytes(densities_, context);
    if (context.config.model().columns.has(column::mass)) fit_bytes(foam_, context);
    const Scales scales = Physics::scales(context.config);
    loops_.allocate(context, cells_for<T>(context.config, scales), stride_, Physics::passes);
    flow_.prepare(context, scales.spacing);
    bodies_.upload(context, scales.spacing);
    speed_limit_uses_.fit(context.state.space(), sizeof(std::uint64_t));
    speed_limit_uses_.clear();
    // Any large splash squeezes out a few drops at the limit, and slowing them changes nothing that matters.
    harmless_uses_ = context.config.model().sums_density ? context.state.count / 2000 : 0;
    scales_ = scales;
    return true;
  }

  bool prepare(const StepContext& context) final {
    if (!fuses(context)) return run_passes(context, params_for(context), true);
    return !context.control.cancelled() && run_passes(context, params_for(context), false);
  }

  [[nodiscard]] bool repeats_its_kernels() const final { return repeats_; }

  void integrate(const StepContext& context, VertexRanges ranges) final {
    const Params<T> params = params_for(context);
    State& state = context.state;
    move(context, params, ranges);
    if (has_flow(context.config.scene->physics.setup.as<Container>())) {
      loops_.for_each(
          context, flow_task(context.config), ranges,
          FlowStep<T, Sorted>{params.cells, flow_.for_step(context), loops_.sorted(), state.particles<T>()});
    }
    // The first step has an extra kernel for the binning, so only the steps after it are all alike.
    if constexpr (can_fuse) repeats_ = Loops::has_one_launch_per_pass(context);
    auto& moving = state.extra.edit<ContainerState>();
    moving.clock += context.config.parameters["pace"] * context.config.step_length();
    // The bodies are drawn together with the vertices.
    if (ranges.front().vertices != nullptr) bodies_.download(state);
    advance_pose(moving.pose, context.drag_input, context.config, moving.clock);
  }

  void complete_steps(const StepContext& context) final { bodies_.download(context.state); }

  [[nodiscard]] ExternalKicks external_kicks(const StepContext& /*context*/) const final {
    return {.before = 0, .after = 1, .precedes_drift = true};
  }

  void pack(const StepContext& context, VertexRanges ranges) final {
    loops_.for_each(context, pack_task(context.config), ranges,
                    Packer<T>{params_for(context), context.state.particles<T>()});
  }

  // The densities are those of the last step, in the state's order. Before the first step they are zero.
  void recolour(const StepContext& context, VertexRanges ranges) final {
    fit_bytes(densities_, context);
    loops_.recolour(context, ranges,
                    {context.state.particles<T>().id, results().densities, context.state.count});
  }

  std::vector<Vec3d> accelerations(const StepContext& context) final {
    const Params<T> params = params_for(context);
    if (context.state.columns().has(grains::contacts_column) || !run_passes(context, params, true)) return {};
    if (has_bodies()) couple(context, params, "pushes", bodies_.applying(coupling_law(context, params), false));
    const std::vector<Vec3d> sorted = read_vectors<T>(vectors_, stride_, context.state.count);
    std::vector<std::uint32_t> owners(sorted.size());
    context.state.space()->read(loops_.sorted().ids, 0, std::as_writable_bytes(std::span(owners)));
    std::vector<Vec3d> by_id(sorted.size());
    for (std::size_t i = 0; i < sorted.size(); ++i) by_id[owners[i]] = sorted[i];
    return by_id;
  }

  std::vector<double> read_field(const StepContext& context, [[maybe_unused]] ParticleField field) final {
    if constexpr (Physics::passes > 1) {
      const Params<T> params = params_for(context);
      if (!run_passes(context, params, false)) return {};
      const auto law = Physics::gauge_law(context.config, params, context.state);
      const VertexRange all{0, context.state.count};
      loops_.for_each(context, {Stage::kernel, "pressures"}, {&all, 1},
                      PressureReader<T, Sorted, std::remove_const_t<decltype(law)>>{
                          params, loops_.sorted(), law, results().acceleration});
      std::vector<double> values;
      for (const Vec3d& both : read_vectors<T>(vectors_, stride_, context.state.count))
        values.push_back(field == ParticleField::density ? both.x : both.y);
      return values;
    } else {
      return {};
    }
  }

  std::vector<double> read_gauges(const StepContext& context) final {
    const SimulationConfig& config = context.config;
    if (gauge_channels(*config.scene).empty()) return {};
    const Params<T> params = params_for(context);
    if (!run_passes(context, params, false)) return {};
    const GaugeSums sums = start_gauges(config.scene->physics.setup.as<Container>());
    gauge_sums_.fit(context.state.space(), sizeof sums);
    gauge_sums_.write(std::span(&sums, 1));
    const auto law = Physics::gauge_law(config, params, context.state);
    const VertexRange all{0, context.state.count};
    loops_.for_each(context, {Stage::kernel, "gauges"}, {&all, 1},
                    GaugeReader<T, Sorted, std::remove_const_t<decltype(law)>>{params, loops_.sorted(), law,
                                                                               gauge_sums_.data<GaugeSums>()});
    return finalize_gauges(context, gauge_sums_.element<GaugeSums>(), bodies_.read_forces(params),
                           params.spacing);
  }

  [[nodiscard]] Outline outline(const StepContext& context) const final {
    return outline_of(cells_for<double>(context.config, Physics::scales(context.config)),
                      context.config.scene->physics.setup.as<Container>());
  }

  [[nodiscard]] std::optional<Warning> warning() const final {
    if (!scales_) return std::nullopt;
    const auto uses = speed_limit_uses_.element<std::int64_t>();
    return uses > harmless_uses_ ? std::optional(speed_limit_warning(uses)) : std::nullopt;
  }

  [[nodiscard]] std::size_t scratch_bytes() const override {
    return loops_.bytes() + vectors_.bytes() + densities_.bytes() + foam_.bytes() + walls_.bytes() +
           flow_.bytes() + bodies_.bytes();
  }

  [[nodiscard]] std::optional<double> occupancy() const final { return loops_.occupancy(); }

 protected:
  // Writes the new state, in sorted order.
  virtual void move(const StepContext& context, const Params<T>& params, VertexRanges ranges) {
    if constexpr (can_fuse) {
      if (fuses(context)) {
        sum_and_move(context, params, ranges);
        return;
      }
    }
    accelerate_and_move(context, params, ranges, {});
  }

  // Steps the free solids, adds their forces to the accelerations, and integrates. `spins` are the grains' at
  // the start of the step, if they have any.
  void accelerate_and_move(const StepContext& context, const Params<T>& params, VertexRanges ranges,
                           const Vec3Array<T>& spins) {
    if (has_bodies()) {
      loops_.solve(context, rigid::solver_task(), bodies_.solver(context, params));
      couple(context, params, "pushes", bodies_.applying(coupling_law(context, params, spins), true));
    }
    loops_.for_each(context, integrate_task(context.config, ranges.front().vertices != nullptr), ranges,
                    integrator(context, params));
  }

  [[nodiscard]] bool has_bodies() const { return !bodies_.empty(); }
  [[nodiscard]] Loops& loops() { return loops_; }
  [[nodiscard]] Results<T> results() const {
    return {vectors_in<T>(vectors_, stride_), densities_.data<std::uint8_t>()};
  }

 private:
  // On CUDA the last pass also integrates. It is then left out of `prepare`.
  static constexpr bool can_fuse = requires(const StepContext& context) { Loops::fuses(context); };

  static bool fuses([[maybe_unused]] const StepContext& context) {
    if constexpr (can_fuse) {
      return Loops::fuses(context);
    } else {
      return false;
    }
  }

  void sum_and_move(const StepContext& context, const Params<T>& params, VertexRanges ranges)
    requires can_fuse
  {
    Physics::sum(context.config, params, [&]<class Pass>(const Pass& pass) {
      if constexpr (Pass::gives == Result::acceleration)
        loops_.run_and_integrate(context, params, pass, results(), ranges, has_bodies());
      return true;
    });
    if (!has_bodies()) return;
    loops_.push_and_integrate(context, bodies_.solver(context, params),
                              coupler(params, bodies_.applying(coupling_law(context, params), true)), ranges,
                              integrator(context, params));
  }

  [[nodiscard]] Integrator<T, Sorted> integrator(const StepContext& context, const Params<T>& params) const {
    return {params, loops_.sorted(), results().acceleration, context.state.particles<T>()};
  }

  template <class Law>
  [[nodiscard]] rigid::Coupler<T, Sorted, Law> coupler(const Params<T>& params,
                                                       const rigid::Coupling<T, Law>& coupling) const {
    return {params, loops_.sorted(), coupling, results().acceleration};
  }

  // Sorts the particles, finds any pressures, and sums the loads on the free solids. False if cancelled.
  bool run_passes(const StepContext& context, const Params<T>& params, bool with_accelerations) {
    const auto sum_loads = [&] {
      if (has_bodies()) couple(context, params, "loads", bodies_.summing(coupling_law(context, params)));
      return true;
    };
    loops_.sort(context, params.cells);
    if constexpr (Physics::passes == 1) sum_loads();
    return Physics::sum(context.config, params, [&]<class Pass>(const Pass& pass) {
      if constexpr (Pass::gives == Result::pressure)
        return loops_.run(context, params, pass, results()) && sum_loads();
      return !with_accelerations || loops_.run(context, params, pass, results());
    });
  }

  [[nodiscard]] auto coupling_law(const StepContext& context, const Params<T>& params,
                                  const Vec3Array<T>& spins = {}) const {
    return Physics::coupling_law(context.config, params, context.state, loops_.sorted().ids, spins);
  }

  template <class Law>
  void couple(const StepContext& context, const Params<T>& params, const char* name,
              const rigid::Coupling<T, Law>& coupling) {
    const VertexRange all{0, context.state.count};
    loops_.for_each(context, rigid::coupling_task(context.config, name), {&all, 1}, coupler(params, coupling));
  }

  [[nodiscard]] Params<T> params_for(const StepContext& context) {
    // Until `prime`, the foam may be that of an earlier run.
    const bool has_foam = scales_ || (context.state.time > 0 && foam_.space() == context.state.space() &&
                                      foam_.bytes() >= static_cast<std::size_t>(context.state.count));
    Params<T> params = make_params<T>(context, scales_ ? *scales_ : Physics::scales(context.config), walls_,
                                      has_foam && foam_.bytes() > 0 ? foam_.data<std::uint8_t>() : nullptr);
    params.speed_limit_uses = speed_limit_uses_.data<std::uint64_t>();
    return params;
  }

  // One byte per particle, zeroed if it is new or the scene is at its start.
  static void fit_bytes(Buffer& buffer, const StepContext& context) {
    if (buffer.fit(context.state.space(), static_cast<std::size_t>(context.state.count)) ||
        context.state.time == 0)
      buffer.clear();
  }

  Loops loops_;
  std::optional<Scales> scales_;
  WallCache walls_;
  FlowPlan<T> flow_;
  rigid::Bodies<T> bodies_;
  bool repeats_ = false;
  std::int64_t stride_ = 0;
  std::int64_t harmless_uses_ = 0;  // of the speed limit
  Buffer vectors_;                  // the accelerations
  Buffer densities_;
  Buffer foam_;
  Buffer gauge_sums_;
  Buffer speed_limit_uses_;  // one 64-bit count
};

}  // namespace motes::grid
