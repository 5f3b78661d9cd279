#pragma once

#include <deque>
#include <optional>
#include <string>

#include "app/loop/viewer.hpp"
#include "app/metrics/frame_profiler.hpp"
#include "app/metrics/live_curves.hpp"
#include "app/metrics/trace.hpp"
#include "app/runner/capabilities.hpp"
#include "app/runner/pacer.hpp"
#include "app/runner/worker.hpp"

namespace motes {

// What is drawn over the particles, and takes the user's input.
class Layer {
 public:
  Layer() = default;
  Layer(const Layer&) = delete;
  Layer& operator=(const Layer&) = delete;
  virtual ~Layer() = default;

  virtual void build() = 0;
  virtual void draw() = 0;

  // The picture is complete, and not yet presented.
  virtual void before_present() {}
};

enum class Timing : std::uint8_t {
  live,      // follows the wall clock, never waits for a slow step, and outlives errors
  recorded,  // a fixed number of steps a frame, however long they take; errors are thrown
};

// Something that the user should know, perhaps with a set-up that would work instead.
struct Notice {
  std::string text;
  std::optional<SimulationConfig> offer;
  double posted_ms = 0;
  bool stays = false;  // until it is dismissed
};

struct FrameReport {
  bool new_state = false;
  std::vector<double> step_ms;
  std::vector<StageBreakdown> settled;  // this frame's, or in a live loop perhaps earlier ones'
};

// Step, deliver, draw, present: the one loop behind the window and offscreen rendering.
class FrameLoop {
 public:
  FrameLoop(Capabilities capabilities, Surface& surface, const SimulationConfig& config, Timing timing);
  ~FrameLoop();
  FrameLoop(const FrameLoop&) = delete;
  FrameLoop& operator=(const FrameLoop&) = delete;

  FrameReport frame(Layer* layer = nullptr);

  // Makes the particles and warms the step and the drawing, leaving the scene at its start.
  void warm_up(double ms, Layer* layer = nullptr);

  // Draws the last state again, with the layer brought up to date. It belongs to no frame, and is not measured.
  void redraw(Layer& layer);

  // These take effect in the next frame. A set-up that does not fit is refused with a notice.
  void request(SimulationConfig config);
  void restart();
  void set_paused(bool paused);
  void step_once();

  // For gravity. The particles wait while it is measured, between two steps.
  void check_accuracy() { check_accuracy_ = true; }
  [[nodiscard]] bool checking_accuracy() const {
    return check_accuracy_ || (worker_.busy() && order_.check_accuracy);
  }

  // Runs once on the worker, with the wanted set-up, while the particles wait. What it returns is posted.
  using Errand = std::function<std::string(const Simulation&, const SimulationConfig&)>;
  void run_between_steps(Errand errand) { errands_.push_back(std::move(errand)); }
  [[nodiscard]] bool has_errands() const { return !errands_.empty() || (worker_.busy() && order_.errand); }

  // The last check, until the set-up changes.
  [[nodiscard]] const std::optional<Accuracy>& accuracy() const { return accuracy_; }

  // While suspended the loop only redraws, and once `idle` leaves both processors to other measurements.
  void set_suspended(bool suspended);
  [[nodiscard]] bool idle() const { return !worker_.busy(); }

  // For recording a live loop: a frame takes its steps whatever the wall clock says.
  void set_fixed_steps(bool fixed);

  // Whether the frame being drawn belongs in a recording: it has a new state, or the scene is paused.
  [[nodiscard]] bool frame_is_new() const { return frame_is_new_; }

  // All the particles, in the middle of another renderer's picture.
  void draw_with(Renderer& renderer) const;

  void trace_to(Trace* trace) { trace_ = trace; }

  [[nodiscard]] const SimulationConfig& wanted() const { return wanted_; }
  [[nodiscard]] const SimulationConfig& running() const { return running_; }
  [[nodiscard]] bool paused() const { return paused_; }
  [[nodiscard]] bool playing() const {
    return !paused_ && !suspended_ && !fixed_steps_ && !checking_accuracy() && !has_errands();
  }
  [[nodiscard]] Timing timing() const { return timing_; }
  [[nodiscard]] const Capabilities& capabilities() const { return capabilities_; }
  [[nodiscard]] const FrameProfiler& profiler() const { return profiler_; }
  [[nodiscard]] const LiveCurves& curves() const { return curves_; }
  [[nodiscard]] const DisplayedState& displayed() const { return buffers_.displayed(); }
  [[nodiscard]] const Renderer& renderer() const { return renderer_; }
  [[nodiscard]] const Surface& surface() const { return *surface_; }
  [[nodiscard]] MemoryUse memory() const { return pipeline_->room().used; }
  [[nodiscard]] std::int64_t largest_count() const { return pipeline_->room().largest_count; }
  [[nodiscard]] double steps_per_second() const { return 60.0 * steps_per_frame(); }
  Viewer& viewer() { return viewer_; }
  [[nodiscard]] const Viewer& viewer() const { return viewer_; }

  // Work that has outlasted a frame and is still running.
  struct Progress {
    double fraction, elapsed_ms;
  };
  [[nodiscard]] std::optional<Progress> progress() const;

  [[nodiscard]] const std::optional<Notice>& notice() const { return notice_; }
  void post(std::string text, std::optional<SimulationConfig> offer = std::nullopt);
  void dismiss_notice() { notice_.reset(); }

  // What the GPU was running when it failed, if it has.
  [[nodiscard]] const std::optional<SimulationConfig>& lost_on_gpu() const { return lost_on_gpu_; }

  // Only for a recorded loop, whose worker rests between frames.
  [[nodiscard]] const Simulation& simulation() const { return pipeline_->simulation(); }

 private:
  void advance(FrameReport& report);
  [[nodiscard]] SimulationConfig at_time_scale() const;
  [[nodiscard]] int steps_per_frame() const;
  [[nodiscard]] bool played_out() const;
  std::optional<Job> next_order();
  void start(Job order);
  bool finish_job(double deadline_ms, FrameReport& report);
  void learn_from(const JobResult& outcome);
  void recover();
  void retreat(const std::string& cause, std::optional<SimulationConfig> offer = std::nullopt);
  void leave_the_gpu(const std::string& cause);
  void halt(std::string reason);
  void draw_particles();
  void cancel_if_overtaken();
  void draw(Layer* layer);
  void limit_drawing(const StageBreakdown& frame);
  void discard_timings();
  void make_pipeline();

  Capabilities capabilities_;
  Surface* surface_;
  Timing timing_;
  gl::Timer timer_;
  VertexBuffers buffers_;
  Renderer renderer_;
  Viewer viewer_;
  std::shared_ptr<const Scene> framed_scene_;
  std::int64_t draw_limit_;

  SimulationConfig wanted_;
  SimulationConfig running_;
  SimulationConfig proven_;                    // the last that took a step
  std::optional<SimulationConfig> halted_on_;  // the loop paused itself
  std::optional<SimulationConfig> lost_on_gpu_;
  bool restart_ = false;
  bool paused_ = false;
  bool suspended_ = false;
  bool fixed_steps_ = false;
  bool frame_is_new_ = false;
  bool check_accuracy_ = false;
  std::optional<Accuracy> accuracy_;
  std::deque<Errand> errands_;
  int single_steps_ = 0;
  Pacer pacer_;

  // The job in hand. While the worker is busy, `outcome_` and the pipeline are its own.
  Job order_;
  SimulationConfig ordered_;  // its set-up, before the time scale
  JobResult outcome_;
  double job_begin_ms_ = 0;
  std::unique_ptr<Pipeline> pipeline_;

  double frame_begin_ms_ = 0;
  double glided_ms_ = 0;
  double showing_ms_ = 0;    // what the last frame took after its wait for the step
  double last_step_ms_ = 0;  // without its delivery; 0 while unknown
  int cold_jobs_ = 0;

  Timeline timeline_;
  Trace* trace_ = nullptr;
  FrameProfiler profiler_;
  LiveCurves curves_;
  std::optional<Notice> notice_;

  Worker worker_;  // last, so that it stops before what it uses goes
};

}  // namespace motes
