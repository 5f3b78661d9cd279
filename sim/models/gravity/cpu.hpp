#pragma once

#include <algorithm>

#include "sim/cpu/parallel.hpp"
#include "sim/models/gravity/stepper.hpp"

namespace motes::gravity {

template <class T>
class CpuStepper : public StepperBase<T> {
 public:
  void generate(const StepContext& context) final {
    const Recipe recipe = make_recipe(context.setup);
    const Particles<T> particles = context.state.particles<T>();
    cpu::generate_in_pieces(context, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t i = begin; i < end; ++i) particles.set(i, gravity::generate<T>(recipe, i));
    });
  }

  void integrate(const StepContext& context, RecordRanges ranges) final {
    const Params<T> params = make_params<T>(context.setup);
    const Particles<T> particles = context.state.particles<T>();
    const Workspace<T> workspace = this->workspace();
    const Vec3Array<T> attractions = this->attractions();
    const Task task = integrate_task(context.setup, ranges.front().records != nullptr);
    cpu::for_each_particle(context, task, ranges, cpu::worth_waking, [&](std::int64_t i, DrawRecord* record) {
      gravity::integrate(params, particles, workspace, i, attractions.get(i));
      if (record != nullptr) *record = record_of(params, particles, i);
    });
  }

  void pack(const StepContext& context, RecordRanges ranges) final {
    const Params<T> params = make_params<T>(context.setup);
    const Particles<T> particles = context.state.particles<T>();
    cpu::for_each_particle(
        context, pack_task(context.setup), ranges, cpu::worth_waking,
        [&](std::int64_t i, DrawRecord* record) { *record = record_of(params, particles, i); });
  }

  void paint(const StepContext& context, RecordRanges ranges) final {
    cpu::paint<T>(context, ranges, log(), Shades{make_uncentred_recipe(context.setup), context.state.count});
  }

 protected:
  virtual cpu::WorkLog& log() = 0;

  void drift_all(const StepContext& context, const Params<T>& params) final {
    const Particles<T> particles = context.state.particles<T>();
    const Workspace<T> workspace = this->workspace();
    const RecordRange all{0, params.count};
    cpu::for_each_particle(context, drift_task(context.setup), {&all, 1}, cpu::worth_waking,
                           [&](std::int64_t i, DrawRecord* /*record*/) {
                             workspace.points[i] = drift(params, particles, workspace, i);
                           });
    std::fill(workspace.points + params.count, workspace.points + this->padded_count(), PointMass<T>{});
  }

  void keep_as_acceleration(const StepContext& /*context*/, const Params<T>& params) final {
    const Vec3Array<T> acceleration = this->workspace().acceleration;
    const Vec3Array<T> attractions = this->attractions();
    for (std::int64_t i = 0; i < params.count; ++i) acceleration.set(i, attractions.get(i) * params.strength);
  }
};

}  // namespace motes::gravity
