#pragma once

#include "sim/core/vectors.hpp"
#include "sim/models/grid/fill.hpp"
#include "sim/models/grid/law.hpp"
#include "sim/models/grid/pose.hpp"

namespace motes::grid {

// The base of the CPU and GPU steppers. A step sorts a copy of the particles, sums over neighbours there,
// and only then writes the state, in the new order; until then it can be abandoned.
//
// `Physics` has scales(config), fill(config), and sum(config, params, run), which calls `run` with each pass.
template <class Physics, class T>
class StepperBase : public Stepper {
 public:
  void invalidate() final { scales_.reset(); }

  bool prime(const StepContext& context) final {
    if (scales_) return true;
    // The extra padding lets a SIMD load start at the last particle.
    stride_ = round_up(context.state.count, array_padding) + array_padding;
    const MemorySpace space = context.state.space();
    ids_.fit(space, bytes_of<std::uint32_t>(1));
    accelerations_.fit(space, bytes_of<T>(3));
    fit_bytes(densities_, context);
    if (context.config.model().columns.size == Columns::Size::mass) fit_bytes(foam_, context);
    const Scales scales = Physics::scales(context.config);
    allocate(context, make_params<T>(context, scales, walls_).cells);
    scales_ = scales;
    return true;
  }

  std::vector<Vec3d> accelerations(const StepContext& context) final {
    if (!prepare(context)) return {};
    const std::vector<Vec3d> sorted = read_vectors<T>(accelerations_, stride_, context.state.count);
    std::vector<std::uint32_t> owners(sorted.size());
    copy_bytes(owners.data(), MemorySpace::pageable, ids(), ids_.space(),
               owners.size() * sizeof(std::uint32_t));
    std::vector<Vec3d> by_id(sorted.size());
    for (std::size_t i = 0; i < sorted.size(); ++i) by_id[owners[i]] = sorted[i];
    return by_id;
  }

  [[nodiscard]] Outline outline(const StepContext& context) const final {
    return outline_of(make_params<double>(context, Physics::scales(context.config), walls_).cells,
                      context.config.scene->physics.container.value());
  }

  [[nodiscard]] std::size_t scratch_bytes() const override {
    return ids_.bytes() + accelerations_.bytes() + densities_.bytes() + foam_.bytes();
  }

 protected:
  virtual void allocate(const StepContext& context, const Cells<T>& cells) = 0;

  [[nodiscard]] Params<T> params_for(const StepContext& context) const {
    // Until `prime`, the foam may be that of an earlier run.
    const bool has_foam = scales_ || (context.state.time > 0 && foam_.space() == context.state.space() &&
                                      foam_.bytes() >= static_cast<std::size_t>(context.state.count));
    return make_params<T>(context, scales_ ? *scales_ : Physics::scales(context.config), walls_,
                          has_foam && foam_.bytes() > 0 ? foam_.data<std::uint8_t>() : nullptr);
  }

  // The densities are those of the last step, in the state's order. Before the first step they are zero.
  [[nodiscard]] Shades shades(const StepContext& context) {
    fit_bytes(densities_, context);
    return {context.state.particles<T>().id, densities(), context.state.count};
  }
  [[nodiscard]] std::uint8_t* densities() const { return densities_.data<std::uint8_t>(); }

  static void advance_container(const StepContext& context) {
    State& state = context.state;
    state.container_clock += context.config.parameters["pace"] * context.config.step_length();
    state.container_pose =
        next_pose(state.container_pose, context.container_input, context.config, state.container_clock);
  }

  template <class Element>
  [[nodiscard]] std::size_t bytes_of(std::size_t arrays) const {
    return arrays * static_cast<std::size_t>(stride_) * sizeof(Element);
  }
  [[nodiscard]] std::int64_t stride() const { return stride_; }
  [[nodiscard]] std::uint32_t* ids() const { return ids_.data<std::uint32_t>(); }
  [[nodiscard]] Vec3Array<T> acceleration() const { return vectors_in<T>(accelerations_, stride_); }

 private:
  // One byte per particle, zeroed if it is new or the scene is at its start.
  static void fit_bytes(Buffer& buffer, const StepContext& context) {
    const auto count = static_cast<std::size_t>(context.state.count);
    if (!buffer.fit(context.state.space(), count) && context.state.time > 0) return;
    const std::vector<std::uint8_t> zeros(count);
    copy_bytes(buffer.data(), buffer.space(), zeros.data(), MemorySpace::pageable, count);
  }

  std::optional<Scales> scales_;
  mutable WallCache walls_;
  std::int64_t stride_ = 0;
  Buffer ids_;
  Buffer accelerations_;
  Buffer densities_;
  Buffer foam_;
};

}  // namespace motes::grid
