#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "sim/base/error.hpp"
#include "sim/core/vertex_sink.hpp"
#include "sim/device/device.hpp"
#include "sim/passes/external_force.hpp"
#include "sim/passes/thrown_mass.hpp"

namespace motes {

// In the user's units: a snapshot's own time, or 0.
inline double start_time_of(const SimulationConfig& config) {
  const ScenePhysics& physics = config.scene->physics;
  return config.resumes() ? physics.start->time * physics.units.time : 0;
}

// A running scene. Every call that does not just queue steps returns with its work complete and recorded on the
// timeline.
class Simulation {
 public:
  Simulation() = default;
  explicit Simulation(const SimulationConfig& config) { apply(config); }

  // Switches to another configuration. The particle state is kept unless the scene, the precision, the seed or
  // a parameter marked `restarts` differs, or the count differs in a model that cannot grow in place. Capacity
  // is reserved for up to `spare_up_to` particles, so that dragging a slider seldom allocates. Returns false if
  // cancelled; it must then be called again before stepping.
  bool apply(const SimulationConfig& wanted, std::int64_t spare_up_to = 0);

  // The next `apply` starts the scene again.
  void reset();

  // Loads kernels, wakes threads and raises clocks for about `ms`, then starts the scene again.
  void warm_up(double ms, VertexSink* sink = nullptr);

  // Does the work that the first step after a change would otherwise include. False if cancelled.
  bool prime();

  // Returns false if cancelled. The state is then consistent: either unchanged, or stepped but missing some
  // particles until the next `apply`.
  // A stepper may throw Collision or NotFinite, with the state unchanged. See also ForceFailure.
  bool step(VertexSink* sink = nullptr);

  // The same without waiting for a GPU, and without vertices. The next `step` or `finish` completes it.
  bool queue_step();
  void finish();

  // Whether `queue_as_graphs` may be used: the steps are short and alike, and never wait for the GPU.
  [[nodiscard]] bool can_use_graphs() const;
  // Queues steps without timing their tasks, and times them together as one. A `queue_step` must come first,
  // since that may allocate. Returns how many were queued, which is fewer if cancelled.
  int queue_as_graphs(int count);
  // See VertexSink::open_early. `step` or `pack` must follow, with the same sink.
  void open_early(VertexSink& sink) { sink.open_early(context()); }

  // How many spans the timeline will have by then.
  [[nodiscard]] std::size_t span_count() const { return timeline_.size() + queue_->unfinished_tasks(); }

  // One step, shortened if it would pass `end_time`, which is in the user's units. Calling it while
  // `time() < end_time` ends with `time() == end_time` exactly; after that it does nothing. False if cancelled.
  bool step_towards(double end_time, VertexSink* sink = nullptr);

  void pack(VertexSink& sink);

  // Applies to all later steps and vertex packing.
  void set_user_input(const UserInput& user_input) { user_input_ = user_input; }

  // Beyond ThrownMass::max_count it replaces the oldest. A restart removes them all.
  void throw_mass(const ThrownMass& mass);
  [[nodiscard]] const std::vector<ThrownMass>& thrown_masses() const { return thrown_masses_; }

  // Copies the state within the memory of the processor that steps it. `copy` is reused if it has room there,
  // and must then have come from the same scene and precision.
  void copy_state_to(State& copy);

  // Continues from an earlier state with the same scene, count and precision, from either processor's memory.
  void restore(const State& earlier);

  // Replaces the positions and velocities with those of `bodies`, which are in the user's units and order.
  // Throws InputError if the precision cannot hold them.
  void write_motion(std::vector<Body> bodies);

  // Call after writing to the state's arrays from outside.
  void note_edit();
  [[nodiscard]] bool was_edited() const { return edited_; }

  // These transfer little data, whatever the count. Their results are in internal units.
  [[nodiscard]] std::optional<std::int64_t> pick(const Ray& ray);  // returns a particle's id
  [[nodiscard]] Body particle(std::int64_t id);
  [[nodiscard]] std::vector<Body> sample() const;
  [[nodiscard]] Outline outline() { return stepper_->outline(context()); }

  // In the user's units and order, one chunk at a time. The host never holds a full copy of a GPU state, unless
  // the model has reordered the particles.
  using UseBodies = std::function<void(std::int64_t first, std::span<const Body>)>;
  void for_bodies(const UseBodies& use) const;

  [[nodiscard]] std::vector<Body> bodies() const;

  // These are reductions over all particles, on the processor that holds them.
  [[nodiscard]] Totals totals() const;
  [[nodiscard]] bool finite();

  // See Stepper::accelerations. In the user's units. The work is left off the timeline.
  [[nodiscard]] std::vector<Vec3d> accelerations();

  // See Stepper::read_field. The work is left off the timeline.
  [[nodiscard]] std::vector<double> stepper_field(ParticleField field);

  // See Stepper::read_gauges. It costs about a step, which is left off the timeline.
  [[nodiscard]] std::vector<double> read_gauges();

  // See Stepper::read_distributions. The work is left off the timeline.
  [[nodiscard]] std::vector<Distribution> read_distributions();

  // See Stepper::warning.
  [[nodiscard]] std::optional<Warning> stepper_warning() const;

  // Returns `read(stepper, context)`, which must leave the particles as they are. The work is left off the
  // timeline.
  template <class Read>
  auto inspect(const Read& read) {
    Timeline discarded;
    auto result = read(*stepper_, context_with(config_, discarded));
    queue_->finish(discarded);
    return result;
  }

  // Changes whenever conserved quantities may have changed legitimately: on a restart, a new count or
  // parameter, a restored state, or a step with the user's forces. Switching the backend and warming up do
  // not change it.
  [[nodiscard]] std::uint64_t disturbances() const { return disturbances_; }

  // For converting the current state.
  [[nodiscard]] Units units() const { return config_.scene->physics.units.at(state_.time); }

  [[nodiscard]] const SimulationConfig& config() const { return config_; }
  [[nodiscard]] bool ready() const { return stepper_ && state_.count == config_.count; }
  [[nodiscard]] double time() const { return state_.time * config_.scene->physics.units.time; }
  [[nodiscard]] double start_time() const { return start_time_of(config_); }
  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] MemoryUse memory() const;
  [[nodiscard]] std::optional<double> occupancy() const { return stepper_->occupancy(); }
  Timeline& timeline() { return timeline_; }

  // Overrides the configuration's `stage_timers` for the GPU's next steps.
  void set_stage_timers(bool on) { queue_->set_timed(on); }
  [[nodiscard]] const Device& device() const { return *device_; }
  JobControl& control() { return control_; }

  static MemoryUse bytes_per_particle(const SimulationConfig& config);

  // Checks that a new simulation would fit. Throws TooManyParticles.
  static void require_memory(const SimulationConfig& config);

 private:
  StepContext context() { return context_with(config_, timeline_); }
  StepContext context_with(const SimulationConfig& config, Timeline& timeline) {
    return {config,           state_,         timeline,
            control_,         *queue_,        supported_colouring(user_input_.colouring, config_),
            user_input_.drag, external_.get()};
  }
  bool advance(const SimulationConfig& config, VertexSink* sink);
  bool play_series(VertexSink* sink);

  void open_device();
  void start_stepper();
  void fill(std::int64_t spare_up_to);
  void write_fixed_bodies();
  void assign_species();
  void adopt_state();
  void copy_state(Stage direction);
  void integrate(const StepContext& now, VertexSink* sink);
  void integrate_with_external(const StepContext& now, VertexSink* sink);
  [[nodiscard]] const std::uint32_t* file_colours(const StepContext& now) const;
  void recolour(const StepContext& now, VertexRanges ranges);
  void read_chunks(const State& state, const UseBodies& use) const;

  SimulationConfig config_;
  UserInput user_input_;
  std::vector<ThrownMass> thrown_masses_;
  std::shared_ptr<Device> device_ = Backend::cpu->open(0);
  std::unique_ptr<Queue> queue_ = device_->make_queue();
  ExecutionConfig opened_;  // what those two are for
  State state_;
  Buffer colours_;
  State host_copy_;          // for the round-trip transfer mode
  int steps_on_device_ = 0;  // since the last round trip
  std::unique_ptr<Stepper> stepper_;
  std::unique_ptr<ExternalForce> external_;
  bool has_unchecked_steps_ = false;
  std::uint64_t disturbances_ = 0;
  bool edited_ = false;
  Timeline timeline_;
  JobControl control_;
};

}  // namespace motes
