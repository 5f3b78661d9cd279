#include "app/runner/pipeline.hpp"

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/core/model.hpp"
#include "sim/outputs/output_plan.hpp"
#include "sim/scenes/save.hpp"
#include "sim/simulation/diagnostics.hpp"

namespace motes {

std::string save_with_plan(const std::filesystem::path& path, const OpenedFile& input,
                           const SimulationConfig& config,
                           const std::function<void(const std::filesystem::path&)>& write) {
  std::string text = "Saved " + quote(std::filesystem::absolute(path).string()) + ".";
  OutputPlan({.save = path.string()}, input, config, [&](const std::string& remark) {
    text += "\n" + remark;
  }).save(write);
  return text;
}

bool Pipeline::reconfigure(const AdvanceJob& job) {
  const SimulationConfig& config = job.config;
  const MemoryUse per_particle =
      Simulation::bytes_per_particle(config) + output_->bytes_per_particle(config.execution);
  const MemoryBudget budget = MemoryBudget::measure(per_particle, held_memory(), config.execution)
                                  .without(output_->unallocated_targets(config));
  // What is running already fits, however much memory other programs have taken since.
  const SimulationConfig& current = simulation_.config();
  const auto takes_no_more_per_particle = [&] {
    const MemoryUse before = Simulation::bytes_per_particle(current);
    const MemoryUse after = Simulation::bytes_per_particle(config);
    return after.host <= before.host && after.device <= before.device;
  };
  const bool no_larger = ready_ && config.count <= current.count && config.execution == current.execution &&
                         config.precision == current.precision && &config.model() == &current.model() &&
                         takes_no_more_per_particle();
  if (!no_larger) budget.require(config.count);
  const std::int64_t largest =
      std::max(std::min(budget.largest_count(), config.model().max_particles), config.count);
  const std::int64_t spare_up_to = job.interactive ? largest : 0;
  on_gl_thread_([&] { memory_.largest_count = largest; });

  ready_ = false;
  step_ms_ = HUGE_VAL;
  // The budget counted the rewind buffer's memory as free.
  const bool needs_its_memory = !no_larger && 2 * config.count > largest;
  if (job.reset || needs_its_memory || !can_rewind_between(current, config)) rewind_buffer_.clear();
  rewind_buffer_.forget_budget();
  if (job.reset || config.scene != current.scene) energy_warning_.reset();
  if (job.reset || config.scene != current.scene) next_energy_ms_ = 0;
  if (job.reset) simulation_.reset();
  output_->trim(config);
  if (!simulation_.apply(config, spare_up_to)) return false;
  output_->reserve(config, spare_up_to);
  if (job.warm_up_ms > 0) simulation_.warm_up(job.warm_up_ms, output_.get());
  if (job.warm_up_ms > 0) check_energy();
  if (job.interactive) config_warnings_ = config.warnings();
  on_gl_thread_([&] { update_memory_use(); });
  ready_ = true;
  return true;
}

void Pipeline::use_rewind_buffer(const AdvanceJob& job) {
  if (!job.allow_rewind) {
    rewind_buffer_.clear();
    return;
  }
  if (!rewind_buffer_.has_budget())
    rewind_buffer_.set_budget(rewind_budget(job.config.execution, rewind_buffer_.memory()));
  if (job.rewind_to) rewind_buffer_.rewind(simulation_, *job.rewind_to);
  if (job.steps > 0) rewind_buffer_.update(simulation_);
}

void Pipeline::answer(const Query& query, bool at_start, QueryResult& result) {
  result.serial = query.serial;
  if (query.outline) result.outline = simulation_.outline();
  if (query.extent) result.extent = extent_of(simulation_);
  if (query.sample || at_start) result.sample = sample_positions(simulation_);
  if (query.energy) result.energy = read_energy(0.02);
  result.thrown_masses = simulation_.thrown_masses();
}

// A reading costs a step or two, which is little only where a frame has many.
void Pipeline::read_gauges(const Query& query, bool at_start, bool limits_cost, QueryResult& result) {
  constexpr double max_share = 0.05;
  const SimulationConfig& config = simulation_.config();
  const bool is_dear = config.model().has_distributions;
  const double since = simulation_.time() - gauges_read_at_;
  const double begin_ms = now_ms();
  if (gauge_channels(*config.scene).empty() || (is_dear && !query.plots)) return;
  if (!at_start && since >= 0 &&
      (since < 0.99 * config.parameters.time_step() || (is_dear && limits_cost && begin_ms < next_gauges_ms_)))
    return;
  gauges_read_at_ = simulation_.time();
  if (std::vector<double> values = simulation_.read_gauges(); !values.empty())
    result.gauges = {simulation_.time(), std::move(values)};
  if (is_dear) result.distributions = simulation_.read_distributions();
  // The first reading may also compile its kernels.
  next_gauges_ms_ = begin_ms + std::min((now_ms() - begin_ms) / max_share, at_start ? 200.0 : 3000.0);
}

std::optional<std::int64_t> Pipeline::particle_to_follow(const Query& query, bool was_reset) {
  if (query.pick) return simulation_.pick(*query.pick);
  return !was_reset && query.follow < simulation_.config().count ? query.follow : std::nullopt;
}

// Checks four times per second, or less often if that would take over half a per cent of the time.
bool Pipeline::still_finite() {
  const double begin_ms = now_ms();
  if (begin_ms < next_check_ms_) return true;
  const bool finite = simulation_.finite();
  next_check_ms_ = finite ? begin_ms + std::clamp(200 * (now_ms() - begin_ms), 250.0, 5000.0) : 0;
  return finite;
}

std::optional<Warning> Pipeline::check_energy() {
  // The check needs memory of its own, and lacking that is no reason to change the simulation.
  Warning unchecked{"energy", "there is not enough memory to check that the energy is conserved"};
  try {
    return energy_.check(simulation_);
  } catch (const OutOfMemory&) {
    return unchecked;
  } catch (const std::bad_alloc&) {
    return unchecked;
  }
}

std::optional<EnergyReading> Pipeline::read_energy(double max_share) {
  const double begin_ms = now_ms();
  if (begin_ms < next_energy_ms_) return std::nullopt;
  std::optional<EnergyReading> reading;
  try {
    const Totals totals = simulation_.totals();
    if (const auto potential = totals.finite() ? potential_energy_of(simulation_) : std::nullopt)
      reading = {simulation_.time(), totals.kinetic_energy(), *potential};
  } catch (const OutOfMemory&) {
    reading.reset();  // the plot has a gap, and the simulation goes on
  } catch (const std::bad_alloc&) {
    reading.reset();
  }
  next_energy_ms_ = begin_ms + (now_ms() - begin_ms) / max_share;
  return reading;
}

// Queued work cannot be cancelled, so a GPU is waited for as often as a frame would be.
bool Pipeline::take_steps(int count, VertexSink* sink, StepBatch& batch) {
  constexpr double max_queued_ms = 20;
  const ExecutionConfig& execution = simulation_.config().execution;
  const bool queues = execution.on_gpu() && !execution.uses(Transfer::round_trip);
  while (count > 0) {
    const int size = queues ? static_cast<int>(std::clamp<double>(max_queued_ms / step_ms_, 1, count)) : 1;
    count -= size;
    if (!timed_steps(simulation_, size, count == 0 ? sink : nullptr, batch.steps)) {
      ready_ = simulation_.ready();
      return false;
    }
    step_ms_ = (batch.steps.back().end_ms - (batch.steps.end() - size)->begin_ms) / size;
  }
  return true;
}

AdvanceResult Pipeline::run(const AdvanceJob& job) {
  simulation_.timeline().take();
  simulation_.set_user_input(job.user_input);
  AdvanceResult result;
  StepBatch& batch = result.batch;
  batch.reconfigured = job.reset || !is_ready_for(job.config);
  if (batch.reconfigured && !reconfigure(job)) return result;
  use_rewind_buffer(job);
  result.rewind_status = rewind_buffer_.status(simulation_);
  if (job.thrown_mass && std::exchange(last_thrown_id_, job.thrown_mass->id) != job.thrown_mass->id)
    simulation_.throw_mass(*job.thrown_mass);

  // The initial state is shown at once, because its first step may take minutes.
  const bool at_start = batch.reconfigured && simulation_.time() == simulation_.start_time();
  if (job.steps == 0 || at_start) simulation_.pack(*output_);
  has_written_vertices_ = true;
  const bool primed = (job.steps == 0 && job.warm_up_ms == 0) || simulation_.prime();
  batch.preparation = simulation_.timeline().take();
  if (!primed) return result;
  if (job.interactive && job.steps > 0 && energy_.due(simulation_)) {
    const std::optional<Warning> warning = check_energy();
    if (!control().cancelled()) energy_warning_ = warning;
  }
  result.warnings = config_warnings_;
  if (energy_warning_) result.warnings.push_back(*energy_warning_);
  // On the GPU it costs a copy, so it is checked only as often as `still_finite` checks.
  if (batch.reconfigured) stepper_warning_.reset();
  if (job.interactive && now_ms() >= next_check_ms_) stepper_warning_ = simulation_.stepper_warning();
  if (stepper_warning_) result.warnings.push_back(*stepper_warning_);

  const std::optional<std::int64_t> followed = particle_to_follow(job.query, at_start);
  std::optional<FollowedParticle>& particle = result.query_result.followed;
  // A followed particle is read before the last step too, for its acceleration.
  const int before_last = followed ? std::max(job.steps - 1, 0) : 0;
  if (!take_steps(before_last, nullptr, batch)) return result;
  if (followed && job.steps > 0) particle = read_particle(simulation_, *followed, std::nullopt);
  if (!take_steps(job.steps - before_last, job.write_vertices ? output_.get() : nullptr, batch)) return result;
  if (followed) particle = read_particle(simulation_, *followed, particle);
  answer(job.query, at_start, result.query_result);
  read_gauges(job.query, at_start, job.interactive, result.query_result);
  result.finite = !job.interactive || job.steps == 0 || still_finite();
  batch.complete = true;
  return result;
}

std::optional<Accuracy> Pipeline::run(const AccuracyJob& /*job*/) {
  return accuracy_.measure(simulation_);
}

SaveResult Pipeline::run(const SaveJob& job) {
  return {save_with_plan(job.path, job.input, job.config, [&](const std::filesystem::path& path) {
    save(path, simulation_, job.config, job.viewpoint);
  })};
}

}  // namespace motes
