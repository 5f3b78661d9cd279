#include "app/loop/frame_loop.hpp"

#include <algorithm>
#include <chrono>
#include <limits>

namespace motes {
namespace {

constexpr double forever = std::numeric_limits<double>::infinity();

// How long a frame waits for its step, before it draws the last state again.
constexpr double patience_ms = 30;

// The most that drawing the particles may take in a live loop. Beyond it only some are drawn, and the overlay
// says so.
constexpr double longest_draw_ms = 100;

// The first steps on a path load kernels and fill caches.
constexpr int cold_jobs_after_switch = 2;

bool same_work(const SimulationConfig& a, const SimulationConfig& b) {
  return a.scene == b.scene && a.precision == b.precision && a.execution == b.execution;
}

std::int64_t first_draw_limit(Timing timing, const gl::Info& opengl) {
  if (timing == Timing::recorded) return std::numeric_limits<std::int64_t>::max();
  return opengl.software ? 500'000 : 50'000'000;
}

void sleep_until(double ms) {
  std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(ms - now_ms()));
}

}  // namespace

FrameLoop::FrameLoop(Capabilities capabilities, Surface& surface, const SimulationConfig& config, Timing timing)
    : capabilities_(std::move(capabilities)),
      surface_(&surface),
      timing_(timing),
      timer_(surface.info().software, config.execution.stage_timers),
      buffers_(surface.info()),
      renderer_(surface, timer_, capabilities_.features),
      draw_limit_(first_draw_limit(timing, surface.info())),
      cold_jobs_(cold_jobs_after_switch),
      profiler_(timing == Timing::live ? 400 : 0) {
  make_pipeline();
  request(config);
  running_ = wanted_;
  pacer_.restart(now_ms());
}

FrameLoop::~FrameLoop() {
  pipeline_->control().cancel();
}

void FrameLoop::make_pipeline() {
  pipeline_.reset();
  pipeline_ = std::make_unique<Pipeline>(&buffers_, capabilities_.draws_on_device,
                                         [this](const std::function<void()>& call) { worker_.on_owner(call); });
}

void FrameLoop::request(SimulationConfig config) {
  config.execution = capabilities_.nearest_supported(config.execution);
  wanted_ = std::move(config);
}

void FrameLoop::restart() {
  restart_ = true;
  if (halted_on_) set_paused(false);
}

void FrameLoop::set_paused(bool paused) {
  if (!paused && std::exchange(halted_on_, std::nullopt) && notice_ && notice_->stays) dismiss_notice();
  if (std::exchange(paused_, paused) == paused) return;
  pacer_.restart(now_ms());
  profiler_.forget();
}

void FrameLoop::set_suspended(bool suspended) {
  if (std::exchange(suspended_, suspended) == suspended) return;
  if (worker_.busy()) pipeline_->control().cancel(order_.config.count);
  pacer_.restart(now_ms());
  profiler_.forget();
}

void FrameLoop::set_fixed_steps(bool fixed) {
  if (std::exchange(fixed_steps_, fixed) != fixed) pacer_.restart(now_ms());
}

// A whole number of times the scene's steps, shortened to make up the rest.
SimulationConfig FrameLoop::at_time_scale() const {
  SimulationConfig config = wanted_;
  const double scale = viewer_.view.time_scale;
  const double shortest = std::ranges::find(config.parameters.specs(), "dt", &ParameterSpec::name)->low;
  config.parameters.set("dt", std::max(config.parameters["dt"] * (scale / std::ceil(scale)), shortest));
  return config;
}

int FrameLoop::steps_per_frame() const {
  return static_cast<int>(
      std::min(at_time_scale().steps_per_frame() * std::ceil(viewer_.view.time_scale), 1e8));
}

bool FrameLoop::played_out() const {
  const Scene& scene = *wanted_.scene;
  const double start = wanted_.resumes() ? scene.physics.start->time : 0;
  return timing_ == Timing::live && errands_.empty() && viewer_.view.replay && !paused_ &&
         displayed().scene == wanted_.scene && scene.view.restart_after > 0 &&
         (displayed().time - start) * scene.physics.units.time >= scene.view.restart_after;
}

void FrameLoop::step_once() {
  set_paused(true);
  ++single_steps_;
}

void FrameLoop::post(std::string text, std::optional<SimulationConfig> offer) {
  notice_ = {std::move(text), std::move(offer), now_ms()};
}

std::optional<FrameLoop::Progress> FrameLoop::progress() const {
  if (!worker_.busy()) return std::nullopt;
  return Progress{pipeline_->control().progress(), now_ms() - job_begin_ms_};
}

void FrameLoop::warm_up(double ms, Layer* layer) {
  start({.config = at_time_scale(), .restart = true, .warm_up_ms = ms});
  FrameReport unused;
  finish_job(forever, unused);
  cold_jobs_ = 0;
  draw(nullptr);
  // Panels take two passes to find their sizes.
  for (int pass = 0; pass < 2 && layer != nullptr; ++pass) redraw(*layer);
  discard_timings();
}

void FrameLoop::redraw(Layer& layer) {
  layer.build();
  draw(&layer);
  discard_timings();
}

void FrameLoop::discard_timings() {
  glFinish();
  timer_.poll(timeline_);
  timeline_.take();
}

FrameReport FrameLoop::frame(Layer* layer) {
  // Live frames follow each other without a gap, so that their accounts cover all the time there is.
  if (timing_ == Timing::recorded || frame_begin_ms_ == 0) frame_begin_ms_ = now_ms();
  FrameReport report;
  advance(report);
  const double stepped_ms = now_ms();
  frame_is_new_ = report.new_state || (paused_ && idle());
  double glide_seconds =
      timing_ == Timing::recorded ? forever : (stepped_ms - std::exchange(glided_ms_, stepped_ms)) / 1000;
  if (fixed_steps_) glide_seconds = frame_is_new_ ? 1.0 / 60 : 0;
  viewer_.camera.glide(glide_seconds);
  if (layer != nullptr) timeline_.time({Stage::ui, "layout"}, Track::window, [&] { layer->build(); });
  cancel_if_overtaken();
  draw(layer);
  surface_->present();

  const double end_ms = now_ms();
  showing_ms_ = end_ms - stepped_ms;
  if (trace_ != nullptr) trace_->add_frame(frame_begin_ms_, end_ms);
  profiler_.end_frame(std::exchange(frame_begin_ms_, end_ms), end_ms);
  timer_.poll(timeline_);
  const std::vector<Span> spans = timeline_.take();
  if (trace_ != nullptr) trace_->add(spans);
  profiler_.add_spans(spans);
  report.settled = profiler_.settle(timer_.complete_until_ms());
  if (timing_ == Timing::live && !report.settled.empty()) limit_drawing(report.settled.back());
  return report;
}

// Runs until there is a new state to draw, or the frame's patience is spent.
void FrameLoop::advance(FrameReport& report) {
  // While a step goes on from earlier frames, the wait and the redraw together keep to the patience.
  const double wait_ms = worker_.busy() ? std::max(patience_ms - showing_ms_, 2.0) : patience_ms;
  const double deadline_ms = timing_ == Timing::live ? frame_begin_ms_ + wait_ms : forever;
  do {
    if (!worker_.busy()) {
      std::optional<Job> order = next_order();
      if (!order) {
        sleep_until(frame_begin_ms_ + 1000.0 / 60);  // paused: do not spin where there is no vsync
        return;
      }
      start(std::move(*order));
    }
  } while (finish_job(std::max(deadline_ms, job_begin_ms_ + patience_ms), report) && !outcome_.delivered &&
           now_ms() < deadline_ms);
}

std::optional<Job> FrameLoop::next_order() {
  if (suspended_) return std::nullopt;
  if (halted_on_ == wanted_ && !pipeline_->settled_on(at_time_scale())) {
    errands_.clear();
    return std::nullopt;
  }
  Job order{.config = at_time_scale(),
            .restart = std::exchange(restart_, false) || played_out(),
            .leave_room = timing_ == Timing::live};
  const bool settled = !order.restart && pipeline_->settled_on(order.config);
  if (settled && !errands_.empty()) {
    order.errand = [errand = errands_.front(), config = wanted_](const Simulation& simulation) {
      return errand(simulation, config);
    };
    errands_.pop_front();
  } else if (settled && std::exchange(check_accuracy_, false) && supports_accuracy_check(wanted_.model())) {
    order.check_accuracy = true;
  } else if (paused_) {
    order.steps = std::min(single_steps_, 1);
    single_steps_ -= order.steps;
    if (order.steps == 0 && settled && !viewer_.has_questions()) return std::nullopt;
  } else if (timing_ == Timing::recorded || fixed_steps_) {
    order.steps = steps_per_frame();
  } else {
    sleep_until(pacer_.due_ms(steps_per_second()));
    // Catching up may take what drawing leaves of a frame at 60 Hz, unless that is next to nothing.
    const StageTimes& last = profiler_.metrics().frame.stages;
    const double showing_ms = last[Stage::draw] + last[Stage::ui] + last[Stage::interop];
    const double spare_ms = showing_ms < 11 ? 14.5 - showing_ms : 12;
    // What a step of a new set-up costs is not known yet.
    const bool known = last_step_ms_ > 0 && same_work(wanted_, running_) && wanted_.count <= 2 * running_.count;
    const int affordable =
        known ? static_cast<int>(std::min(spare_ms / last_step_ms_, 10.0 * steps_per_frame())) : 1;
    order.steps = pacer_.take(now_ms(), steps_per_second(), affordable);
  }
  return order;
}

void FrameLoop::start(Job order) {
  // Were the last picture still being drawn on the same processor, the step would be charged for it.
  if (order.config.execution.on_gpu() && capabilities_.draws_on_device) glFinish();
  if (!same_work(order.config, running_)) cold_jobs_ = cold_jobs_after_switch;
  if (!same_work(order.config, running_) || order.config.count > 2 * running_.count ||
      2 * order.config.count < running_.count) {
    profiler_.forget();
  }
  order.check_finite = timing_ == Timing::live;
  order.user_input = {viewer_.view.colouring, viewer_.mouse_force};
  if (!order.check_accuracy && !order.errand) order.inquiry = viewer_.take_questions();
  order_ = std::move(order);
  ordered_ = wanted_;
  outcome_ = {};
  job_begin_ms_ = now_ms();
  pipeline_->control().reset();
  worker_.start([this] { outcome_ = pipeline_->run(order_); });
}

bool FrameLoop::finish_job(double deadline_ms, FrameReport& report) {
  try {
    if (!worker_.serve_until(deadline_ms)) return false;
  } catch (...) {
    if (timing_ == Timing::recorded) throw;
    recover();
    return true;
  }
  running_ = ordered_;
  if (outcome_.delivered && !outcome_.steps.empty()) proven_ = ordered_;
  if (!outcome_.finite && !restart_ && wanted_.scene == ordered_.scene)
    halt(
        "Paused: some positions are no longer finite numbers. Usually the step is too long for the forces, or "
        "two bodies met "
        "with no softening. Lower dt, or raise the softening or the precision, and then press Reset.");
  if (outcome_.delivered) viewer_.apply(std::move(outcome_.answers), displayed());
  report.new_state = outcome_.delivered && !outcome_.steps.empty();
  pipeline_->recount_memory();
  profiler_.add_job(outcome_, job_begin_ms_ >= frame_begin_ms_);
  for (const TimedStep& step : outcome_.steps) {
    report.step_ms.push_back(step.ms());
    if (trace_ != nullptr) trace_->add(step.spans);
  }
  learn_from(outcome_);
  return true;
}

void FrameLoop::learn_from(const JobResult& outcome) {
  if (outcome.changed) last_step_ms_ = 0;
  if (outcome.changed || outcome.accuracy) accuracy_ = outcome.accuracy;
  if (order_.errand) post(outcome.errand_report);
  if (order_.check_accuracy || order_.errand) {
    pacer_.restart(now_ms());
    profiler_.forget();
  }
  if (!outcome.delivered || outcome.steps.empty()) return;
  const TimedStep& last = outcome.steps.back();
  const StageTimes stages = last.stages();
  last_step_ms_ = outcome.steps.size() > 1 || running_.execution.uses(Transfer::round_trip)
                      ? outcome.steps.front().ms()
                      : stages[Stage::kernel];
  // Beside a step this long, a cold start is too small to see.
  const bool cold = cold_jobs_ > 0 && last.ms() < 200;
  cold_jobs_ = std::max(cold_jobs_ - 1, 0);
  if (!cold) curves_.add(running_, stages[Stage::kernel], stages[Stage::kernel] + stages.transfers());
}

void FrameLoop::cancel_if_overtaken() {
  if (!worker_.busy()) return;
  const SimulationConfig& in_hand = order_.config;
  const bool discarded = restart_ || wanted_.scene != in_hand.scene || wanted_.precision != in_hand.precision;
  const bool overtaken = wanted_.count != in_hand.count || wanted_.execution != in_hand.execution ||
                         cost_key(wanted_) != cost_key(in_hand);
  if (discarded || overtaken) pipeline_->control().cancel(discarded ? 0 : wanted_.count);
}

void FrameLoop::draw(Layer* layer) {
  if (const auto& scene = displayed().scene;
      scene && (!framed_scene_ || scene->original() != framed_scene_->original())) {
    framed_scene_ = scene;
    viewer_.camera.set_home(scene->view.viewpoint);
  }
  draw_particles();
  if (layer == nullptr) return;
  timer_.time({Stage::ui, "draw"}, [&] { layer->draw(); });
  layer->before_present();
}

void FrameLoop::draw_with(Renderer& renderer) const {
  Camera centred = viewer_.camera;
  centred.set_shift(0);
  centred.set_setback(1);
  renderer.draw(buffers_, centred, viewer_.view.style, viewer_.outline(), displayed().count);
}

void FrameLoop::limit_drawing(const StageBreakdown& frame) {
  for (const TaskTotal& total : frame.tasks) {
    const double drawn = total.task.work.bytes / sizeof(ParticleVertex);
    if (total.task.stage != Stage::draw || drawn < 1e5) continue;
    // Only a clear difference moves the limit, or the picture would flicker.
    const double affordable = std::clamp(drawn * longest_draw_ms / total.ms, 1e5, 1e12);
    const auto limit = static_cast<double>(draw_limit_);
    if (affordable < 0.7 * limit || affordable > 1.4 * limit)
      draw_limit_ = static_cast<std::int64_t>(affordable);
  }
}

}  // namespace motes
