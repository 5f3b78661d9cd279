#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "sim/core/vertex_sink.hpp"
#include "sim/device/gpu.hpp"

namespace motes {

// A running scene. Every call returns with its work complete, and all of it on the timeline.
class Simulation {
 public:
  Simulation() = default;
  explicit Simulation(const SimulationConfig& config) { apply(config); }

  // Moves to another set-up, keeping the running state unless the scene, the precision, the seed or a parameter
  // that restarts differ, or the count does in a model that cannot grow in place. Room is made for up to
  // `spare_up_to` particles, so that a dragged slider seldom allocates. False if cancelled; then it must be
  // called again before stepping.
  bool apply(const SimulationConfig& wanted, std::int64_t spare_up_to = 0);

  // The next `apply` starts the scene again.
  void reset();

  // Loads kernels, wakes threads and raises clocks for about `ms`, then starts the scene again.
  void warm_up(double ms, VertexSink* sink = nullptr);

  // Does the work that the first step after a change would otherwise include. False if cancelled.
  bool prime();

  // False if cancelled, with the state whole: untouched, or stepped but short of particles until `apply`.
  bool step(VertexSink* sink = nullptr);

  void pack(VertexSink& sink);

  // For the steps and packing that follow.
  void set_user_input(const UserInput& user_input) { user_input_ = user_input; }

  // These read little, however many particles there are, and are in internal units.
  [[nodiscard]] std::optional<std::int64_t> pick(const Ray& ray);  // an id
  [[nodiscard]] Body particle(std::int64_t id);
  [[nodiscard]] std::vector<Body> sample() const;
  [[nodiscard]] Outline outline() { return stepper_->outline(context()); }

  // In the user's units, a chunk at a time: the host never holds a copy of a large GPU state, unless the model
  // has reordered it and it is wanted in order.
  using UseBodies = std::function<void(std::int64_t first, std::span<const Body>)>;
  void for_bodies(const UseBodies& use) const;

  [[nodiscard]] std::vector<Body> bodies() const;

  // These go through all the particles, where they are.
  [[nodiscard]] Totals totals() const;
  [[nodiscard]] bool finite();

  // See Stepper::accelerations. In the user's units; the work belongs to no step.
  [[nodiscard]] std::vector<Vec3d> accelerations();

  [[nodiscard]] const SimulationConfig& config() const { return config_; }
  [[nodiscard]] bool ready() const { return stepper_ && state_.count == config_.count; }
  [[nodiscard]] double time() const { return state_.time * config_.scene->physics.units.time; }
  [[nodiscard]] double start_time() const {
    return config_.resumes() ? config_.scene->physics.start->time * config_.scene->physics.units.time : 0;
  }
  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] MemoryUse memory() const;
  [[nodiscard]] std::optional<double> occupancy() const { return stepper_->occupancy(); }
  Timeline& timeline() { return timeline_; }
  JobControl& control() { return control_; }

  static MemoryUse bytes_per_particle(const SimulationConfig& config);

  // For a new one. Throws TooManyParticles.
  static void require_memory(const SimulationConfig& config);

 private:
  StepContext context() {
    return {config_,
            state_,
            timeline_,
            control_,
            gpu_ ? &*gpu_ : nullptr,
            supported_colouring(user_input_.colouring, config_)};
  }
  void move_to(const ExecutionConfig& execution);
  void fill(std::int64_t spare_up_to);
  void write_fixed_bodies();
  void copy_state(Stage direction);
  void recolour(const StepContext& now, VertexRanges ranges);
  void finish();
  void read_chunks(const State& state, const UseBodies& use) const;

  SimulationConfig config_;
  UserInput user_input_;
  std::optional<GpuQueue> gpu_;
  State state_;
  Buffer colours_;
  State host_copy_;          // for round trips
  int steps_on_device_ = 0;  // since the last of them
  std::unique_ptr<Stepper> stepper_;
  Timeline timeline_;
  JobControl control_;
};

}  // namespace motes
