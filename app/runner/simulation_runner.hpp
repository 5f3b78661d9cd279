#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "app/metrics/frame_profiler.hpp"
#include "app/metrics/live_curves.hpp"
#include "app/runner/capabilities.hpp"
#include "app/runner/notices.hpp"
#include "app/runner/pipeline.hpp"
#include "app/runner/playback.hpp"

namespace motes {

enum class Timing : std::uint8_t {
  live,      // follows the wall clock, never waits for a slow step, and recovers from errors
  recorded,  // a fixed number of steps per frame, however long they take; errors are thrown
};

// What the view tells the runner before each frame. None of it is part of the configuration.
struct ViewRequest {
  UserInput user_input = {};
  Query query = {};
  double time_scale = 1;
  bool replay = true;                          // reset a live scene when it has played out
  std::optional<ThrownMass> thrown_mass = {};  // the latest; its id tells whether it is new
  bool allow_rewind = false;
  bool write_vertices = true;  // false for a frame that will not be drawn
};

// The frame that `advance` is called for.
struct FrameBudget {
  double begin_ms = 0;
  double drawing_ms = 0;  // what the previous frame took after `advance`, including its wait for the display
};

struct AdvanceReport {
  bool new_state = false;
  std::vector<double> step_ms;
  std::optional<QueryResult> query_result;
};

// Runs one simulation on a worker thread: it schedules the jobs, paces the steps and recovers from errors. It
// makes no OpenGL call. All its functions are for the thread that draws.
class SimulationRunner {
 public:
  using MakeOutput = std::function<std::unique_ptr<VertexOutput>(OnGlThread)>;

  // It updates `capabilities` when interop or the GPU fails.
  SimulationRunner(const SimulationConfig& config, Timing timing, MakeOutput make_output,
                   Capabilities& capabilities, NoticeQueue& notices, FrameProfiler& profiler);
  ~SimulationRunner();
  SimulationRunner(const SimulationRunner&) = delete;
  SimulationRunner& operator=(const SimulationRunner&) = delete;

  // Call once per frame. Returns when there is a new state to draw, or the frame has waited long enough for
  // one.
  AdvanceReport advance(const ViewRequest& view, const FrameBudget& frame);

  // For a caller whose own thread runs the jobs. `poll` is called often during one, on any thread that steps.
  // On the caller's thread it may make requests, and then call `cancel_if_superseded`.
  void set_poll(std::function<void()> poll) { pipeline_->control().poll = poll_ = std::move(poll); }
  [[nodiscard]] bool is_surely_short(const Job& job) const;
  void cancel_if_superseded();

  // Generates the particles and warms up the step, leaving the scene at its start.
  AdvanceReport warm_up(const ViewRequest& view, double ms);

  // For a backend that the user has chosen. If it has no device, a notice says why and the result is false.
  bool look_for(Backend backend);

  // These take effect in the next frame. A configuration that does not fit is refused with a notice.
  void request(SimulationConfig config);
  void reset();
  void set_paused(bool paused);
  void step_once();
  void set_fixed_steps(bool fixed) { playback_.set_fixed_steps(fixed || timing_ == Timing::recorded); }

  // These run between two steps, in the order requested: after the changes that were requested before them, and
  // before any that are requested later. A save always ends with a notice.
  void check_accuracy();
  void save(const std::filesystem::path& path, const Viewpoint& viewpoint, const OpenedFile& input = {});

  // Pauses at the stored state that is nearest to this internal time. Resuming plays on from there, and
  // drops the later states. It is ordered like a save.
  void rewind_to(double time);

  // To the stored state before or after the one at `time`, if there is one.
  void rewind_one(double time, bool backwards);

  // Applies the changes requested so far without taking a step, even while suspended.
  void apply_requests();

  // Blocks until every requested save has been written or has failed.
  void finish_saves();

  // While any exists, no steps are taken. Once the runner is `idle`, both processors are free for a
  // measurement.
  class Suspension {
   public:
    explicit Suspension(SimulationRunner& runner);
    ~Suspension();
    Suspension(const Suspension&) = delete;
    Suspension& operator=(const Suspension&) = delete;

   private:
    SimulationRunner* runner_;
  };

  [[nodiscard]] const SimulationConfig& requested() const { return requested_; }
  // The requested one, with the transfer mode that was asked for even if the scene's model has to do without
  // it.
  [[nodiscard]] ExecutionConfig preferred_execution() const;
  [[nodiscard]] const SimulationConfig& running() const { return running_; }
  [[nodiscard]] const Capabilities& capabilities() const { return *capabilities_; }
  [[nodiscard]] Timing timing() const { return timing_; }
  [[nodiscard]] bool paused() const { return playback_.paused(); }
  [[nodiscard]] bool fixed_steps() const { return playback_.fixed_steps(); }
  [[nodiscard]] bool idle() const { return !active_ && queue_.empty(); }
  // Whether it is idle, and no requested change is waiting.
  [[nodiscard]] bool up_to_date() const { return idle() && !reset_requested_ && is_ready_for(requested_); }
  [[nodiscard]] int suspensions() const { return suspensions_; }
  [[nodiscard]] bool halted() const { return halted_; }
  [[nodiscard]] bool checking_accuracy() const { return has_job<AccuracyJob>(); }
  [[nodiscard]] bool saving() const { return has_job<SaveJob>(); }
  [[nodiscard]] bool follows_wall_clock() const {
    return !paused() && !fixed_steps() && suspensions_ == 0 && !checking_accuracy() && !saving();
  }
  [[nodiscard]] double steps_per_second() const { return playback_.steps_per_second(requested_); }
  [[nodiscard]] MemoryUse memory() const { return pipeline_->memory().used; }
  [[nodiscard]] std::int64_t largest_count() const { return pipeline_->memory().largest_count; }
  [[nodiscard]] const RewindStatus& rewind_status() const { return rewind_status_; }
  [[nodiscard]] const LiveCurves& curves() const { return curves_; }

  // The last check's result, until the configuration changes.
  [[nodiscard]] const std::optional<Accuracy>& accuracy() const { return accuracy_; }

  // Reasons to doubt the running simulation. They are kept up to date only with live timing.
  [[nodiscard]] const std::vector<Warning>& warnings() const { return warnings_; }

  // Of a job that has outlasted a frame and is still running.
  struct Progress {
    double fraction, elapsed_ms;
  };
  [[nodiscard]] std::optional<Progress> progress() const;

  // What the GPU was running when it failed, if it has.
  [[nodiscard]] const std::optional<SimulationConfig>& lost_on_gpu() const { return lost_on_gpu_; }

  // Only while `idle`, as a recorded runner always is between frames.
  void pack_into(VertexSink& sink) { pipeline_->pack_into(sink); }
  [[nodiscard]] const Simulation& simulation() const { return pipeline_->simulation(); }
  Simulation& simulation() { return pipeline_->simulation(); }
  [[nodiscard]] const EnergyMonitor& energy() const { return pipeline_->energy(); }
  std::optional<EnergyReading> read_energy(double max_share) { return pipeline_->read_energy(max_share); }
  std::optional<Warning> check_energy() { return pipeline_->check_energy(); }

 private:
  // The first steps after a switch load kernels and fill caches, so they are left out of the live curves.
  static constexpr int cold_jobs_after_switch = 2;

  struct ScheduledJob {
    Job job;
    SimulationConfig config;  // the one requested when the job was, before the time scale
    bool reset_first = false;
    double begin_ms = 0;
  };

  template <class Kind>
  [[nodiscard]] bool has_job() const {
    const auto is_kind = [](const ScheduledJob& scheduled) {
      return std::holds_alternative<Kind>(scheduled.job);
    };
    return (active_ && is_kind(*active_)) || std::ranges::any_of(queue_, is_kind);
  }

  void make_pipeline();
  void enqueue(Job job);
  [[nodiscard]] bool is_ready_for(const SimulationConfig& config) const;
  [[nodiscard]] bool has_played_out() const;
  [[nodiscard]] ScheduledJob advance_to(const SimulationConfig& config, bool reset, int steps,
                                        double warm_up_ms = 0) const;
  std::optional<ScheduledJob> next_job();
  void start(ScheduledJob scheduled);
  bool finish_job(double deadline_ms, double frame_begin_ms, AdvanceReport& report);
  void finish_advance(const ScheduledJob& finished, AdvanceResult result, AdvanceReport& report);
  void record_step_cost(const StepBatch& batch);
  void interrupt_timings();

  // In recovery.cpp.
  void recover(const ScheduledJob& failed);
  std::string recover_from_advance(const SimulationConfig& failed);
  void abandon(const ScheduledJob& scheduled, const std::string& cause);
  bool revert(const SimulationConfig& failed, const std::string& cause,
              std::optional<SimulationConfig> offer = {});
  void revert_or_shrink(const SimulationConfig& failed, const std::string& cause,
                        std::optional<SimulationConfig> offer = {});
  void move_to_cpu(const SimulationConfig& failed, Backend lost, const std::string& cause);
  void halt(const std::string& cause);

  Timing timing_;
  MakeOutput make_output_;
  std::function<void()> poll_;
  Capabilities* capabilities_;
  NoticeQueue* notices_;
  FrameProfiler* profiler_;

  SimulationConfig requested_;
  SimulationConfig running_;
  std::optional<SimulationConfig> last_good_;  // the last that completed a step
  std::optional<SimulationConfig> lost_on_gpu_;
  std::optional<Transfer> unsupported_transfer_;  // that was asked for, and replaced in `requested_`
  bool reset_requested_ = false;
  bool halted_ = false;    // it paused itself, and does not try `requested_` again until the user acts
  bool retrying_ = false;  // the last job failed in OpenGL
  int suspensions_ = 0;
  Playback playback_;
  ViewRequest view_;
  std::optional<ViewRequest> served_view_;  // the one that the vertex buffers were last written for

  std::optional<double> step_ms_;  // without the vertex transfer
  int cold_jobs_ = cold_jobs_after_switch;
  LiveCurves curves_;
  std::optional<Accuracy> accuracy_;
  std::vector<Warning> warnings_;
  RewindStatus rewind_status_;

  std::deque<ScheduledJob> queue_;
  std::optional<ScheduledJob> active_;  // while there is one, `result_` and the pipeline belong to the worker
  JobResult result_;
  std::unique_ptr<Pipeline> pipeline_;
  Worker worker_;  // last, so that it stops before what it uses is destroyed
};

}  // namespace motes
