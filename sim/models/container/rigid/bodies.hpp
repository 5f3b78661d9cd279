#pragma once

#include "sim/models/container/rigid/coupling.hpp"
#include "sim/models/container/rigid/solver.hpp"

namespace motes::rigid {

// A stepper's copy of the free solids. While steps are queued it is ahead of the one in ContainerState.
template <class T>
class Bodies {
 public:
  void upload(const StepContext& context, double spacing);

  // Waits for the steps, if there have been any since the last call.
  void download(State& state);

  [[nodiscard]] bool empty() const { return count_ == 0; }

  // For the pass that sums the loads. Any earlier sums that no step has used are cleared.
  template <class Law>
  [[nodiscard]] Coupling<T, Law> summing(const Law& law) {
    if (std::exchange(has_sums_, true)) sums_.clear();
    return {law, memory(), count_, 0, unit_mass_, false};
  }

  // For the pass that pushes the particles: after the solver, or else for only reading the accelerations.
  template <class Law>
  [[nodiscard]] Coupling<T, Law> applying(const Law& law, bool after_solver) const {
    return {law, memory(), count_, after_solver ? max_bodies : 0, unit_mass_, true};
  }

  // It must then be run.
  [[nodiscard]] Solver<T> solver(const StepContext& context, const grid::Params<T>& params);

  // The particles' force on each body, after the pass that sums.
  [[nodiscard]] std::vector<Vec3d> read_forces(const grid::Params<T>& params) const;

  [[nodiscard]] std::size_t bytes() const { return numbers_.bytes() + sums_.bytes(); }

 private:
  [[nodiscard]] Memory<T> memory() const { return {numbers_.data<T>(), sums_.data<std::uint64_t>()}; }

  Buffer numbers_;
  Buffer sums_;
  int count_ = 0;
  T unit_mass_ = 1;
  bool has_sums_ = false;
  bool has_stepped_ = false;
};

inline Task solver_task() {
  return {Stage::kernel, "solids"};
}

Task coupling_task(const SimulationConfig& config, const char* name);

}  // namespace motes::rigid
