#include "app/runner/simulation_runner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace motes {
namespace {

// How long a frame waits for its step before it draws the last state again.
constexpr double step_timeout_ms = 30;

bool same_kernels(const SimulationConfig& a, const SimulationConfig& b) {
  return a.scene == b.scene && a.precision == b.precision && a.execution == b.execution;
}

// If going on to `next` makes the work on `current` pointless: how many particles are still worth finishing.
std::optional<std::int64_t> particles_to_keep(const SimulationConfig& current, const SimulationConfig& next,
                                              bool reset) {
  if (reset || next.scene->original() != current.scene->original() || next.precision != current.precision)
    return 0;
  if (next.scene != current.scene || next.count != current.count || next.execution != current.execution ||
      cost_key(next) != cost_key(current))
    return next.count;
  return std::nullopt;
}

}  // namespace

SimulationRunner::SimulationRunner(const SimulationConfig& config, Timing timing, MakeOutput make_output,
                                   Capabilities& capabilities, NoticeQueue& notices, FrameProfiler& profiler)
    : timing_(timing),
      make_output_(std::move(make_output)),
      capabilities_(&capabilities),
      notices_(&notices),
      profiler_(&profiler) {
  make_pipeline();
  request(config);
  running_ = requested_;
  set_fixed_steps(false);
}

SimulationRunner::~SimulationRunner() {
  pipeline_->control().cancel();
}

void SimulationRunner::make_pipeline() {
  const OnGlThread on_gl_thread = [this](const std::function<void()>& call) { worker_.on_owner(call); };
  pipeline_.reset();
  rewind_status_ = {};
  pipeline_ = std::make_unique<Pipeline>(make_output_(on_gl_thread), on_gl_thread);
  pipeline_->control().poll = poll_;
}

bool SimulationRunner::look_for(Backend backend) {
  Machine& machine = capabilities_->machine;
  if (std::ranges::count(machine.deferred, backend) > 0) machine.look_for(backend);
  if (machine.has(backend)) return true;
  const auto [cause, fix] = machine.why_absent(backend);
  notices_->post({.text = fmt::format("There is no GPU to switch to: {}. {}", cause, fix), .topic = "backend"});
  return false;
}

void SimulationRunner::request(SimulationConfig config) {
  if (const std::optional<std::string> why =
          config.execution.on_gpu() ? why_unsupported(config) : std::nullopt) {
    notices_->post({.text = fmt::format("The CPU takes over: {}.", *why), .topic = "backend"});
    // A new scene's count was chosen for the GPU.
    if (requested_.scene && config.scene != requested_.scene) config = moved_to_cpu(*capabilities_, config);
    config.execution.backend = Backend::cpu;
  }
  const Transfer asked = config.execution.transfer;
  config.execution = capabilities_->nearest_supported(config.execution, config.model());
  if (asked != config.execution.transfer) {
    unsupported_transfer_ = asked;
  } else if (asked != requested_.execution.transfer) {
    unsupported_transfer_.reset();
  }
  if (config != requested_) served_view_.reset();
  requested_ = std::move(config);
}

ExecutionConfig SimulationRunner::preferred_execution() const {
  ExecutionConfig execution = requested_.execution;
  execution.transfer = unsupported_transfer_.value_or(execution.transfer);
  return execution;
}

void SimulationRunner::reset() {
  reset_requested_ = true;
  if (halted_) set_paused(false);
}

void SimulationRunner::set_paused(bool paused) {
  if (!paused && std::exchange(halted_, false)) notices_->dismiss("halt");
  if (paused != playback_.paused()) profiler_->clear_metrics();
  playback_.set_paused(paused);
}

void SimulationRunner::step_once() {
  set_paused(true);
  playback_.step_once();
}

void SimulationRunner::enqueue(Job job) {
  queue_.push_back({std::move(job), requested_, std::exchange(reset_requested_, false)});
}

void SimulationRunner::check_accuracy() {
  if (supports_accuracy_check(requested_.model()) && !checking_accuracy()) enqueue(AccuracyJob{});
}

void SimulationRunner::save(const std::filesystem::path& path, const Viewpoint& viewpoint,
                            const OpenedFile& input) {
  enqueue(SaveJob{path, requested_, viewpoint, input, notices_->user});
}

void SimulationRunner::rewind_to(double time) {
  set_paused(true);
  // While the timeline is dragged, only its latest position matters.
  const bool replaces = !queue_.empty() && std::holds_alternative<AdvanceJob>(queue_.back().job) &&
                        queue_.back().config == requested_ && !reset_requested_;
  if (!replaces) apply_requests();
  std::get<AdvanceJob>(queue_.back().job).rewind_to = time;
}

void SimulationRunner::rewind_one(double time, bool backwards) {
  const std::vector<double>& times = rewind_status_.times;
  const auto later = backwards ? std::ranges::lower_bound(times, time) : std::ranges::upper_bound(times, time);
  if (later != (backwards ? times.begin() : times.end())) rewind_to(*(backwards ? later - 1 : later));
}

void SimulationRunner::apply_requests() {
  enqueue(AdvanceJob{.config = requested_});
}

void SimulationRunner::finish_saves() {
  std::erase_if(queue_, [](const ScheduledJob& scheduled) {
    return std::holds_alternative<AccuracyJob>(scheduled.job) && !scheduled.reset_first;
  });
  const Suspension suspension(*this);
  while (saving()) advance(view_, {now_ms()});
}

SimulationRunner::Suspension::Suspension(SimulationRunner& runner) : runner_(&runner) {
  if (runner.suspensions_++ > 0) return;
  if (runner.active_) runner.pipeline_->control().cancel(runner.active_->config.count);
  runner.interrupt_timings();
}

SimulationRunner::Suspension::~Suspension() {
  if (--runner_->suspensions_ == 0) runner_->interrupt_timings();
}

void SimulationRunner::interrupt_timings() {
  playback_.resume_from_now();
  profiler_->clear_metrics();
}

std::optional<SimulationRunner::Progress> SimulationRunner::progress() const {
  if (!active_) return std::nullopt;
  return Progress{pipeline_->control().progress(), now_ms() - active_->begin_ms};
}

AdvanceReport SimulationRunner::warm_up(const ViewRequest& view, double ms) {
  view_ = view;
  playback_.time_scale = view.time_scale;
  start(advance_to(requested_, true, 0, ms));
  AdvanceReport report;
  finish_job(HUGE_VAL, 0, report);
  cold_jobs_ = 0;
  return report;
}

AdvanceReport SimulationRunner::advance(const ViewRequest& view, const FrameBudget& frame) {
  view_ = view;
  playback_.time_scale = view.time_scale;
  cancel_if_superseded();
  // While a job from an earlier frame is still running, the wait and the redraw share the timeout.
  const double wait_ms = active_ ? std::max(step_timeout_ms - frame.drawing_ms, 2.0) : step_timeout_ms;
  const double deadline_ms = timing_ == Timing::live ? frame.begin_ms + wait_ms : HUGE_VAL;
  AdvanceReport report;
  do {
    if (!active_) {
      std::optional<ScheduledJob> next = next_job();
      if (!next) {
        sleep_until(frame.begin_ms + 1000.0 / 60);  // so as not to spin where there is no vsync
        break;
      }
      start(std::move(*next));
    }
  } while (finish_job(std::max(deadline_ms, active_->begin_ms + step_timeout_ms), frame.begin_ms, report) &&
           !report.query_result && now_ms() < deadline_ms);
  return report;
}

bool SimulationRunner::is_ready_for(const SimulationConfig& config) const {
  return pipeline_->is_ready_for(playback_.with_time_scale(config));
}

bool SimulationRunner::has_played_out() const {
  if (timing_ != Timing::live || !view_.replay || paused() || !is_ready_for(requested_)) return false;
  if (requested_.plays_series())
    return simulation().state().series_position >
           static_cast<double>(requested_.scene->physics.series->times.size());
  const double duration = requested_.scene->view.restart_after;
  return duration > 0 && simulation().time() - simulation().start_time() >= duration;
}

SimulationRunner::ScheduledJob SimulationRunner::advance_to(const SimulationConfig& config, bool reset,
                                                            int steps, double warm_up_ms) const {
  return {AdvanceJob{.config = playback_.with_time_scale(config),
                     .reset = reset,
                     .steps = steps,
                     .warm_up_ms = warm_up_ms,
                     .interactive = timing_ == Timing::live,
                     .user_input = view_.user_input,
                     .query = view_.query,
                     .thrown_mass = view_.thrown_mass,
                     .allow_rewind = view_.allow_rewind,
                     .write_vertices = view_.write_vertices},
          config};
}

std::optional<SimulationRunner::ScheduledJob> SimulationRunner::next_job() {
  if (!queue_.empty()) {
    ScheduledJob& first = queue_.front();
    if (first.reset_first || !is_ready_for(first.config))
      return advance_to(first.config, std::exchange(first.reset_first, false), 0);
    ScheduledJob next = std::move(first);
    queue_.pop_front();
    if (const auto* const job = std::get_if<AdvanceJob>(&next.job)) {
      const std::optional<double> rewind_to = job->rewind_to;
      next = advance_to(next.config, false, 0);  // for the view as it is now
      std::get<AdvanceJob>(next.job).rewind_to = rewind_to;
    }
    return next;
  }
  if (suspensions_ > 0) return std::nullopt;

  const bool reset = std::exchange(reset_requested_, false) || has_played_out();
  const bool cost_is_known = same_kernels(requested_, running_) && requested_.count <= 2 * running_.count;
  const StageTimes& stages = profiler_->metrics().frame.stages;
  const int steps = playback_.take_steps(
      requested_, cost_is_known ? step_ms_ : std::nullopt,
      stages[Stage::draw] + stages[Stage::ui] + stages[Stage::interop] + stages[Stage::stream]);
  const bool view_is_served = served_view_ && served_view_->query.serial == view_.query.serial &&
                              served_view_->query.outline == view_.query.outline &&
                              served_view_->user_input.colouring == view_.user_input.colouring &&
                              served_view_->allow_rewind == view_.allow_rewind &&
                              !pipeline_->output().is_stale();
  if (steps == 0 && !reset && view_is_served) return std::nullopt;
  return advance_to(requested_, reset, steps);
}

void SimulationRunner::start(ScheduledJob scheduled) {
  const SimulationConfig& config = scheduled.config;
  pipeline_->output().wait_for_drawing(config.execution);
  if (Trace* const trace = profiler_->trace()) trace->note_device(capabilities_->machine, config.execution);
  const bool switched = !same_kernels(config, running_);
  if (switched) cold_jobs_ = cold_jobs_after_switch;
  if (switched || config.count > 2 * running_.count || 2 * config.count < running_.count)
    profiler_->clear_metrics();
  if (std::holds_alternative<AdvanceJob>(scheduled.job)) {
    served_view_ = view_;
    if (config != requested_) served_view_.reset();
  }
  active_ = std::move(scheduled);
  active_->begin_ms = now_ms();
  pipeline_->control().reset();
  const auto run = [this] {
    result_ = std::visit([&](const auto& job) { return JobResult(pipeline_->run(job)); }, active_->job);
  };
  if (is_surely_short(active_->job)) {
    worker_.run_here([&] {
      simulation().device().make_current();
      run();
    });
  } else {
    worker_.start(run);
  }
}

// Steps that can go as graphs all take about the same time.
bool SimulationRunner::is_surely_short(const Job& job) const {
  const auto* const advance = std::get_if<AdvanceJob>(&job);
  return advance != nullptr && !advance->reset && advance->warm_up_ms == 0 &&
         pipeline_->is_ready_for(advance->config) && simulation().can_use_graphs() && step_ms_ &&
         advance->steps * *step_ms_ < 0.7 * step_timeout_ms;
}

void SimulationRunner::cancel_if_superseded() {
  if (!active_) return;
  const SimulationConfig& current = active_->config;
  std::optional<std::int64_t> keep = particles_to_keep(current, requested_, reset_requested_);
  if (!queue_.empty()) {
    // The state is needed by the next job in the queue, whatever has been requested since.
    const auto* const job = std::get_if<AdvanceJob>(&active_->job);
    const bool only_prepares_it = job != nullptr && job->steps == 0;
    const ScheduledJob& next = queue_.front();
    const bool interrupted = keep || (job != nullptr && std::holds_alternative<AdvanceJob>(next.job));
    keep = interrupted && !only_prepares_it ? std::optional(current.count) : std::nullopt;
    if (const auto for_next = particles_to_keep(current, next.config, next.reset_first)) keep = for_next;
  }
  if (keep) pipeline_->control().cancel(*keep);
}

// False if the job is still running at the deadline.
bool SimulationRunner::finish_job(double deadline_ms, double frame_begin_ms, AdvanceReport& report) {
  try {
    if (!worker_.serve_until(deadline_ms)) return false;
  } catch (...) {
    const ScheduledJob failed = std::exchange(active_, std::nullopt).value();
    if (timing_ == Timing::recorded) throw;
    recover(failed);
    return true;
  }
  const ScheduledJob finished = std::exchange(active_, std::nullopt).value();
  pipeline_->update_memory_use();
  if (auto* const advanced = std::get_if<AdvanceResult>(&result_)) {
    profiler_->add_steps(advanced->batch, finished.begin_ms >= frame_begin_ms);
    finish_advance(finished, std::move(*advanced), report);
    return true;
  }
  if (const auto* const saved = std::get_if<SaveResult>(&result_)) {
    notices_->post({.text = saved->message, .topic = "saved " + std::get<SaveJob>(finished.job).path.string()});
    const auto& job = std::get<SaveJob>(finished.job);
    notices_->on_saved(job.path, job.user);
  } else if (const auto& accuracy = std::get<std::optional<Accuracy>>(result_)) {
    accuracy_ = accuracy;
  }
  interrupt_timings();
  return true;
}

void SimulationRunner::finish_advance(const ScheduledJob& finished, AdvanceResult result,
                                      AdvanceReport& report) {
  const StepBatch& batch = result.batch;
  running_ = finished.config;
  rewind_status_ = std::move(result.rewind_status);
  retrying_ = false;
  if (batch.reconfigured) {
    step_ms_.reset();
    accuracy_.reset();
  }
  for (const TimedStep& step : batch.steps) report.step_ms.push_back(step.ms());
  if (!batch.complete) {
    served_view_.reset();
    return;
  }
  warnings_ = std::move(result.warnings);
  report.query_result = std::move(result.query_result);
  if (batch.steps.empty()) return;
  report.new_state = true;
  last_good_ = running_;
  record_step_cost(batch);
  if (!result.finite && !reset_requested_ && requested_.scene == running_.scene) {
    halt(
        "some positions are no longer finite numbers. Usually the step is too long for the forces, or two "
        "bodies "
        "met with no softening. Lower dt, or raise the softening or the precision, and then press Reset");
  }
}

void SimulationRunner::record_step_cost(const StepBatch& batch) {
  const TimedStep& last = batch.steps.back();
  const StageTimes stages = last.stages();
  const ExecutionConfig& execution = running_.execution;
  const auto steps = static_cast<double>(batch.steps.size());
  double ms = stages[Stage::kernel];
  if (execution.uses(Transfer::round_trip) || (!execution.on_gpu() && steps > 1)) {
    ms = batch.steps.front().ms();
  } else if (steps > 2) {
    // A GPU's first step is charged for the wait, which more steps would not lengthen.
    ms = (last.begin_ms - batch.steps.front().end_ms) / (steps - 2);
  }
  step_ms_ = ms > 0 ? std::optional(ms) : std::nullopt;
  // Beside a step this long, a cold start is too small to see.
  const bool cold = cold_jobs_ > 0 && last.ms() < 200;
  cold_jobs_ = std::max(cold_jobs_ - 1, 0);
  if (cold || running_.plays_series()) return;
  curves_.add(running_, stages[Stage::kernel],
              stages[Stage::kernel] + stages.transfers() + batch.early_transfer_ms(),
              breakdown_of(last).work(Stage::kernel));
}

}  // namespace motes
