#pragma once

#include "sim/core/vectors.hpp"
#include "sim/models/gravity/law.hpp"

namespace motes::gravity {

// The stages of a step, for both the CPU and the GPU. A model supplies only `sum_attractions`.
template <class T>
class StepperBase : public Stepper {
 public:
  static constexpr int scratch_numbers = 10;

  void invalidate() final { primed_ = false; }

  bool prime(const StepContext& context) final {
    if (primed_) return true;
    stride_ = round_up(context.state.count, array_padding);
    const std::size_t array_bytes = static_cast<std::size_t>(stride_) * sizeof(T);
    points_.fit(context.state.space(), 4 * array_bytes);
    acceleration_.fit(context.state.space(), 3 * array_bytes);
    attractions_.fit(context.state.space(), 3 * array_bytes);
    Params<T> params = make_params<T>(context.config);
    if (params.integrator == Integrator::leapfrog) {
      // Leapfrog needs the force at the current positions, which is where Euler evaluates it.
      params.integrator = Integrator::euler;
      drift_all(context, params);
      if (!sum_attractions(context, params)) return false;
      store_acceleration(context, params);
    }
    primed_ = true;
    return true;
  }

  bool prepare(const StepContext& context) final {
    const Params<T> params = make_params<T>(context.config);
    drift_all(context, params);
    return sum_attractions(context, params);
  }

  std::vector<Vec3d> accelerations(const StepContext& context) final {
    Params<T> params = make_params<T>(context.config);
    params.integrator = Integrator::euler;
    drift_all(context, params);
    if (!sum_attractions(context, params)) return {};
    std::vector<Vec3d> all = read_vectors<T>(attractions_, stride_, params.count);
    for (Vec3d& one : all) one = one * double{params.strength};
    return all;
  }

  [[nodiscard]] std::size_t scratch_bytes() const override {
    return points_.bytes() + acceleration_.bytes() + attractions_.bytes();
  }

 protected:
  // Fills `attractions()` for the workspace's points. False if cancelled.
  virtual bool sum_attractions(const StepContext& context, const Params<T>& params) = 0;

  // Fills the workspace's points, and pads them with massless ones.
  virtual void drift_all(const StepContext& context, const Params<T>& params) = 0;
  virtual void store_acceleration(const StepContext& context, const Params<T>& params) = 0;

  [[nodiscard]] std::int64_t padded_count() const { return stride_; }
  [[nodiscard]] Vec3Array<T> attractions() const { return vectors_in<T>(attractions_, stride_); }
  [[nodiscard]] Workspace<T> workspace() const {
    return {points_.data<PointMass<T>>(), vectors_in<T>(acceleration_, stride_)};
  }

 private:
  bool primed_ = false;
  std::int64_t stride_ = 0;
  Buffer points_;
  Buffer acceleration_;
  Buffer attractions_;
};

}  // namespace motes::gravity
