#include "app/runner/pipeline.hpp"

#include <algorithm>

namespace motes {

std::optional<TimedStep> timed_step(Simulation& simulation, VertexSink* sink) {
  const double begin = now_ms();
  const bool whole = simulation.step(sink);
  TimedStep step{begin, now_ms(), simulation.timeline().take()};
  return whole ? std::optional(std::move(step)) : std::nullopt;
}

bool Pipeline::change_to(const Job& order) {
  const SimulationConfig& config = order.config;
  const MemoryUse each =
      Simulation::bytes_per_particle(config) + transfer_.bytes_per_particle(config.execution);
  const MemoryBudget budget =
      MemoryBudget::measure(each, simulation_.memory() + transfer_.memory(), config.execution.device);
  // What is running already fits, however much other programs have taken since.
  const SimulationConfig& present = simulation_.config();
  const bool no_larger = settled_ && config.count <= present.count && config.execution == present.execution &&
                         config.precision == present.precision && &config.model() == &present.model();
  if (!no_larger) budget.require(config.count);
  const std::int64_t largest = std::max(budget.largest_count(), config.count);
  const std::int64_t spare_up_to = order.leave_room ? largest : 0;
  on_gl_thread_([&] { room_.largest_count = largest; });

  settled_ = false;
  if (order.restart) simulation_.reset();
  transfer_.trim(config);
  if (!simulation_.apply(config, spare_up_to)) return false;
  transfer_.reserve(config, spare_up_to);
  if (order.warm_up_ms > 0) simulation_.warm_up(order.warm_up_ms, &transfer_);
  on_gl_thread_([&] { recount_memory(); });
  settled_ = true;
  return true;
}

std::optional<std::int64_t> Pipeline::particle_to_follow(const Query& inquiry, bool started_again) {
  if (inquiry.pick) return simulation_.pick(*inquiry.pick);
  return !started_again && inquiry.follow < simulation_.config().count ? inquiry.follow : std::nullopt;
}

// It looks four times a second, or less often if that would take over half a per cent of the time.
bool Pipeline::still_finite() {
  const double begin_ms = now_ms();
  if (begin_ms < next_check_ms_) return true;
  const bool finite = simulation_.finite();
  next_check_ms_ = finite ? begin_ms + std::clamp(200 * (now_ms() - begin_ms), 250.0, 5000.0) : 0;
  return finite;
}

JobResult Pipeline::run(const Job& order) {
  simulation_.timeline().take();
  simulation_.set_user_input(order.user_input);
  JobResult outcome;
  outcome.changed = order.restart || !settled_on(order.config);
  if (outcome.changed && !change_to(order)) return outcome;
  if (order.check_accuracy) {
    outcome.accuracy = accuracy_.measure(simulation_);
    return outcome;
  }
  if (order.errand) {
    outcome.errand_report = order.errand(simulation_);
    return outcome;
  }
  // A fresh start is shown at once: its first step may take minutes.
  const bool fresh = outcome.changed && simulation_.time() == simulation_.start_time();
  if (order.steps == 0 || fresh) simulation_.pack(transfer_);
  const bool primed = (order.steps == 0 && order.warm_up_ms == 0) || simulation_.prime();
  outcome.preparation = simulation_.timeline().take();
  if (!primed) return outcome;

  const std::optional<std::int64_t> followed = particle_to_follow(order.inquiry, fresh);
  QueryResult& answers = outcome.answers;
  for (int k = 1; k <= order.steps; ++k) {
    if (followed && k == order.steps) answers.followed = read_particle(simulation_, *followed, std::nullopt);
    auto step = timed_step(simulation_, k == order.steps ? &transfer_ : nullptr);
    if (!step) {
      settled_ = simulation_.ready();
      return outcome;
    }
    outcome.steps.push_back(std::move(*step));
  }
  if (followed) answers.followed = read_particle(simulation_, *followed, answers.followed);
  if (order.inquiry.outline) answers.outline = simulation_.outline();
  if (order.inquiry.extent) answers.extent = extent_of(simulation_);
  outcome.finite = !order.check_finite || order.steps == 0 || still_finite();
  outcome.delivered = true;
  return outcome;
}

}  // namespace motes
