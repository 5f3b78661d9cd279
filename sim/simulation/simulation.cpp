#include "sim/simulation/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/cpu/parallel.hpp"
#include "sim/passes/passes.hpp"
#include "sim/simulation/machine.hpp"

namespace motes {
namespace {

constexpr std::int64_t chunk_size = 1 << 18;

bool keeps_state(const SimulationConfig& from, const SimulationConfig& to) {
  // New particles replay their past, and would do so without the external force.
  const bool can_resize = to.model().grows_in_place && (to.count < from.count || !to.has_external_force());
  return from.scene && from.scene->original() == to.scene->original() &&
         to.parameters.starts_like(from.parameters) && from.precision == to.precision && from.seed == to.seed &&
         (from.count == to.count || can_resize) &&
         !(from.execution.on_gpu() && from.execution.backend == to.execution.backend &&
           from.execution.device != to.execution.device);
}

// Forces need the squares of distances, and energies those of speeds.
void require_in_range(std::span<const Body> internal, std::int64_t first, Precision precision) {
  const double limit = precision == Precision::f32 ? 1e18 : 1e150;
  const auto beyond = std::ranges::find_if(internal, [&](const Body& body) {
    return !(dot(body.position, body.position) + dot(body.velocity, body.velocity) <= limit * limit);
  });
  if (beyond == internal.end()) return;
  throw InputError(fmt::format("the position or the velocity of particle {} is too large for the precision {}",
                               first + (beyond - internal.begin()), name_of(precision)));
}

}  // namespace

MemoryUse Simulation::bytes_per_particle(const SimulationConfig& config) {
  const Model& model = config.model();
  const auto state = static_cast<double>(State::bytes_per_particle(config.precision, config.columns()));
  const double all = state + model.scratch_numbers * static_cast<double>(size_of(config.precision)) +
                     (model.more_scratch_bytes ? model.more_scratch_bytes(config) : 0);
  if (!config.execution.on_gpu()) return {.host = all};
  return {.host = config.execution.uses(Transfer::round_trip) ? state : 0, .device = all};
}

void Simulation::require_memory(const SimulationConfig& config) {
  MemoryBudget::measure(bytes_per_particle(config), {}, config.execution).require(config.count);
}

MemoryUse Simulation::memory() const {
  const auto own =
      static_cast<double>(state_.bytes() + colours_.bytes() + (stepper_ ? stepper_->scratch_bytes() : 0));
  if (state_.space()->on_host()) return {.host = own};
  return {.host = static_cast<double>(host_copy_.bytes()), .device = own};
}

bool Simulation::apply(const SimulationConfig& wanted, std::int64_t spare_up_to) {
  if (ready() && wanted == config_) return true;
  if (wanted.count < 1) throw InputError("a simulation needs at least one particle");
  if (wanted.scene->has_fixed_count() && wanted.count != std::ssize(wanted.scene->physics.bodies)) {
    throw InputError("a scene of fixed bodies cannot change its count");
  }
  if (const std::int64_t limit = wanted.model().max_particles; wanted.count > limit) {
    throw TooManyParticles(
        std::string(wanted.model().name) + " takes at most " + format_count(limit) + " particles", limit);
  }
  if (const std::optional<std::string> why = why_unsupported(wanted)) throw InputError(*why);
  const SimulationConfig before = std::exchange(config_, wanted);
  const bool new_law = before.scene && before.scene->physics.force != wanted.scene->physics.force;
  if (before.parameters != wanted.parameters || before.count != wanted.count || new_law) ++disturbances_;
  host_copy_ = {};
  steps_on_device_ = 0;
  if (before.scene != wanted.scene || before.precision != wanted.precision ||
      before.execution != wanted.execution || state_.columns() != wanted.columns()) {
    stepper_.reset();
  }
  open_device();
  if (!keeps_state(before, wanted)) {
    reset();
    if (!stepper_) state_ = State(device_->memory(), wanted.precision, wanted.columns());
  }
  state_.count = std::min(state_.count, wanted.count);
  if (!stepper_) start_stepper();
  stepper_->invalidate();
  if (external_) external_->set_constants(wanted.parameters);
  if (new_law) assign_species();
  fill(spare_up_to);
  if (ready()) adopt_state();
  return ready();
}

void Simulation::assign_species() {
  config_.model().family->assign_species(config_.scene->physics, config_.seed, state_);
}

void Simulation::adopt_state() {
  inspect([](Stepper& stepper, const StepContext& now) {
    stepper.arrange(now);
    return true;
  });
  if (config_.execution.uses(Transfer::round_trip)) host_copy_ = state_.copy_to(host_space());
}

void Simulation::reset() {
  ++disturbances_;
  thrown_masses_.clear();
  state_.count = 0;
  state_.time = 0;
  state_.extra = {};
  state_.series_position = 0;
  edited_ = false;
}

void Simulation::throw_mass(const ThrownMass& mass) {
  if (std::ssize(thrown_masses_) == ThrownMass::max_count) thrown_masses_.erase(thrown_masses_.begin());
  thrown_masses_.push_back(mass);
}

void Simulation::copy_state_to(State& copy) {
  if (copy.space() != state_.space() || copy.capacity() < state_.count || copy.columns() != state_.columns()) {
    copy = State(state_.space(), config_.precision, config_.columns());
    copy.set_capacity(state_.count);
  }
  if (!state_.space()->on_host()) {
    copy.assign(state_);
    return;
  }
  // One thread reaches only a fraction of the memory's bandwidth, so `assign` is left just the clocks.
  const std::int64_t count = std::exchange(state_.count, 0);
  copy.assign(state_);
  copy.count = state_.count = count;
  for (std::size_t i = 0; i < state_.arrays().size(); ++i) {
    cpu::for_shares(config_.execution.stepping_threads(), 0, static_cast<std::int64_t>(state_.used_bytes(i)),
                    1 << 18, [&](std::int64_t begin, std::int64_t end) {
                      std::memcpy(copy.arrays()[i].data() + begin, state_.arrays()[i].data() + begin,
                                  static_cast<std::size_t>(end - begin));
                    });
  }
}

void Simulation::restore(const State& earlier) {
  if (!stepper_ || earlier.count != config_.count || earlier.count > state_.capacity())
    throw std::logic_error("the state to restore is from another configuration");
  ++disturbances_;
  thrown_masses_.clear();
  state_.assign(earlier);
  state_.clear_padding();
  stepper_->invalidate();
  steps_on_device_ = 0;
  assign_species();
  adopt_state();
}

void Simulation::write_motion(std::vector<Body> bodies) {
  if (std::ssize(bodies) != state_.count) throw std::logic_error("there must be a body for each particle");
  const Units now = units();
  for (Body& body : bodies) body = now.to_internal(body);
  require_in_range(bodies, 0, config_.precision);
  // The masses stay as they are stored, and the order becomes that of the ids.
  State edited = state_.in_id_order();
  edited.write_motion(bodies);
  restore(edited);
  edited_ = true;
}

void Simulation::note_edit() {
  ++disturbances_;
  edited_ = true;
  stepper_->invalidate();
}

void Simulation::open_device() {
  const ExecutionConfig& execution = config_.execution;
  if (execution.backend->api != opened_.backend->api ||
      (execution.on_gpu() && execution.device != opened_.device)) {
    const std::shared_ptr<Device> device = execution.open_device();
    queue_ = device->make_queue();
    device_ = device;
    opened_ = execution;
  }
}

void Simulation::start_stepper() {
  if (state_.space() != device_->memory()) state_ = state_.copy_to(device_->memory());
  queue_->set_timed(config_.execution.stage_timers);
  colours_ =
      config_.model().reorders() ? Buffer() : Buffer::holding(state_.space(), config_.scene->view.colours);
  external_ = config_.has_external_force() ? std::make_unique<ExternalForce>(config_) : nullptr;
  stepper_ = make_stepper(config_.model(), config_);
}

void Simulation::fill(std::int64_t spare_up_to) {
  const std::int64_t count = config_.count;
  if (count > state_.capacity()) {
    const std::int64_t grown = state_.capacity() + state_.capacity() / 2;
    state_.set_capacity(std::max(count, std::min(grown, spare_up_to)));
  } else if ((count < state_.capacity() / 4 && state_.capacity() > array_padding) || state_.is_uneven()) {
    state_.set_capacity(count);
  }
  if (state_.count == 0) state_.clear_records();
  if (state_.count == 0 && config_.resumes()) {
    state_.assign(*config_.scene->physics.start);
    assign_species();
  }
  if (state_.count < count) {
    config_.scene->has_fixed_count() ? write_fixed_bodies() : stepper_->generate(context());
  }
  state_.clear_padding();
}

void Simulation::write_fixed_bodies() {
  const Scene& scene = *config_.scene;
  std::vector<Body> chunk;
  for (state_.count = 0; state_.count < config_.count; state_.count += std::ssize(chunk)) {
    chunk.resize(static_cast<std::size_t>(std::min(chunk_size, config_.count - state_.count)));
    std::transform(scene.physics.bodies.begin() + state_.count,
                   scene.physics.bodies.begin() + state_.count + std::ssize(chunk), chunk.begin(),
                   [&](const Body& body) { return scene.physics.units.to_internal(body); });
    require_in_range(chunk, state_.count, config_.precision);
    state_.write(state_.count, chunk);
  }
  assign_species();
}

void Simulation::warm_up(double ms, VertexSink* sink) {
  const SimulationConfig real = config_;
  const std::uint64_t disturbances = disturbances_ + (time() == start_time() ? 0 : 1);
  // One complete step loads every kernel, and with few particles it is quick however slow the real step is.
  if (!real.scene->has_fixed_count() && real.model().cost_exponent > 1) {
    SimulationConfig small = real;
    small.count = std::min<std::int64_t>(real.count, 1024);
    try {
      Simulation(small).step();
    } catch (const ForceFailure&) {  // NOLINT(bugprone-empty-catch): the real run reports its own
    }
  }
  device_->raise_clocks();
  try {
    // The time starts again if some of it went on compiling.
    for (std::optional<std::size_t> compiled; compiled != queue_->kernels_compiled();) {
      compiled = queue_->kernels_compiled();
      control_.reset();
      control_.cancel_after(ms);
      while (!control_.cancelled() && step(sink)) timeline_.take();
    }
  } catch (const Collision&) {  // NOLINT(bugprone-empty-catch): the real run may end before it gets this far
  }
  control_.reset();
  reset();
  apply(real);
  disturbances_ = disturbances;
  timeline_.take();
}

bool Simulation::prime() {
  if (config_.plays_series()) return true;  // no force is needed
  const bool primed = stepper_->prime(context());
  finish();
  return primed;
}

bool Simulation::step(VertexSink* sink) {
  const bool completed = advance(config_, sink);
  finish();
  return completed;
}

void Simulation::finish() {
  queue_->finish(timeline_);
  if (!std::exchange(has_unchecked_steps_, false) || !stepper_) return;
  if (external_) external_->check(context());
  stepper_->complete_steps(context());
}

bool Simulation::queue_step() {
  return advance(config_, nullptr);
}

bool Simulation::can_use_graphs() const {
  return ready() && config_.execution.graphs && !config_.execution.uses(Transfer::round_trip) &&
         !config_.plays_series() && !external_ && stepper_->repeats_its_kernels();
}

int Simulation::queue_as_graphs(int count) {
  int queued = 0;
  queue_->time({Stage::kernel, "graphs"}, [&] {
    const Queue::Untimed untimed(*queue_);
    for (bool complete = true; complete && queued < count; queued += complete ? 1 : 0)
      queue_->as_graph([&] { complete = queue_step(); });
  });
  return queued;
}

bool Simulation::step_towards(double end_time, VertexSink* sink) {
  const double remaining = end_time - time();
  if (!(remaining > 0)) return true;
  // Differences this small come from rounding in the sum of the steps.
  const double step_length = config_.step_length();
  const double rounding = 1e-9 * step_length;
  if (remaining > step_length + rounding) return step(sink);

  const double before = state_.time;
  bool completed = true;
  if (remaining >= step_length - rounding) {
    completed = step(sink);
  } else if (const ParameterSpec* const spec = config_.parameters.time_step_spec();
             spec != nullptr && remaining >= spec->low) {
    SimulationConfig shortened = config_;
    shortened.parameters.set(spec->name, remaining);
    // A stepper may keep values that depend on the time step from `prime`, so that is done with the full step.
    completed = prime() && advance(shortened, sink);
    finish();
  }
  // The unit of time is a power of two, so this is exact.
  if (completed || state_.time != before) state_.time = end_time / config_.scene->physics.units.time;
  return completed;
}

bool Simulation::advance(const SimulationConfig& config, VertexSink* sink) {
  if (!ready()) throw std::logic_error("the simulation was stepped after a cancelled change");
  if (config_.plays_series()) return play_series(sink);
  const StepContext now = context_with(config, timeline_);
  const bool round_trip = config_.execution.uses(Transfer::round_trip);
  if (round_trip && steps_on_device_ == 0) copy_state(Stage::upload);
  has_unchecked_steps_ = true;
  try {
    if (!stepper_->prime(now) || !stepper_->prepare(now)) return false;
  } catch (const Collision&) {
    finish();
    throw;
  } catch (const NotFinite&) {
    finish();  // a typed force may be the cause
    throw;
  }
  external_ ? integrate_with_external(now, sink) : integrate(now, sink);
  apply_mouse_force(now, user_input_.mouse_force);
  if (user_input_.mouse_force.action != MouseForce::Action::none || !thrown_masses_.empty()) ++disturbances_;
  apply_thrown_masses(now, thrown_masses_);
  steps_on_device_ = (steps_on_device_ + 1) % config_.execution.steps_per_transfer;
  if (round_trip && steps_on_device_ == 0) copy_state(Stage::download);
  if (sink != nullptr && ready()) sink->close(now);
  return ready();
}

// A step of the scene's own length plays one file, and a shorter one holds it for longer. The first step shows
// the first file.
bool Simulation::play_series(VertexSink* sink) {
  const ScenePhysics& physics = config_.scene->physics;
  const auto count = static_cast<double>(physics.series->times.size());
  const auto file_at = [&](double position) {
    return std::clamp(std::ceil(position - 1e-6) - 1, 0.0, count - 1);
  };
  const double position =
      state_.series_position + config_.parameters.time_step() / physics.parameters.time_step();
  if (file_at(position) != file_at(state_.series_position)) {
    timeline_.time({Stage::history, "read"}, Track::worker,
                   [&] { state_.assign(*physics.series->read(static_cast<std::size_t>(file_at(position)))); });
    state_.clear_padding();
    assign_species();
    stepper_->invalidate();
  }
  state_.series_position = position;
  if (sink != nullptr) pack(*sink);
  return true;
}

void Simulation::integrate(const StepContext& now, VertexSink* sink) {
  const double end_time = state_.time + now.config.step_length() / config_.scene->physics.units.time;
  if (const auto image = sink != nullptr ? sink->open_image(now, end_time) : std::nullopt) {
    dynamic_cast<FusedStepper&>(*stepper_).integrate_and_splat(now, *image, file_colours(now));
    state_.time = end_time;
    return;
  }
  const VertexRange without_vertices{0, state_.count};
  const VertexRanges ranges = sink != nullptr ? sink->open(now) : VertexRanges(&without_vertices, 1);
  stepper_->integrate(now, ranges);
  state_.time = end_time;
  if (sink != nullptr && ready()) recolour(now, ranges);
}

void Simulation::integrate_with_external(const StepContext& now, VertexSink* sink) {
  const ExternalKicks kicks = stepper_->external_kicks(now);
  const double start = state_.time;
  const double dt = now.config.step_length() / config_.scene->physics.units.time;
  if (kicks.before > 0) external_->kick(now, start, kicks.before * dt);
  integrate(now, sink);
  if (kicks.after > 0)
    external_->kick(now, kicks.precedes_drift ? start : state_.time, kicks.after * dt, kicks.precedes_drift);
}

void Simulation::pack(VertexSink& sink) {
  const StepContext now = context();
  if (const auto image = sink.open_image(now, state_.time)) {
    dynamic_cast<FusedStepper&>(*stepper_).splat(now, *image, file_colours(now));
  } else {
    const VertexRanges ranges = sink.open(now);
    stepper_->pack(now, ranges);
    recolour(now, ranges);
  }
  sink.close(now);
  finish();
}

const std::uint32_t* Simulation::file_colours(const StepContext& now) const {
  return now.colouring == Colouring::scene && colours_.bytes() > 0 ? colours_.data<std::uint32_t>() : nullptr;
}

void Simulation::recolour(const StepContext& now, VertexRanges ranges) {
  if (file_colours(now) != nullptr) apply_file_colours(now, ranges, colours_);
  // For a point cloud, the renderer derives the density from the image, so no pass is needed.
  if (now.colouring != Colouring::scene &&
      (now.colouring != Colouring::density || config_.model().sums_density))
    stepper_->recolour(now, ranges);
}

void Simulation::copy_state(Stage direction) {
  const auto to = (direction == Stage::upload ? state_ : host_copy_).arrays();
  const auto from = (direction == Stage::upload ? host_copy_ : state_).arrays();
  const std::size_t bytes = State::bytes_per_particle(config_.precision, config_.columns());
  queue_->time({direction, "state", {.bytes = static_cast<double>(bytes) * static_cast<double>(state_.count)}},
               [&] {
                 for (std::size_t i = 0; i < to.size(); ++i) queue_->copy(to[i], from[i], state_.used_bytes(i));
               });
}

}  // namespace motes
