#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "app/runner/pipeline.hpp"

namespace motes {

// A stretch of wall time, with every instant given to one stage.
struct StageBreakdown {
  StageTimes stages;
  std::vector<TaskTotal> tasks;

  [[nodiscard]] double ms() const { return stages.total(); }
  [[nodiscard]] Work work(Stage stage) const;
};

StageBreakdown breakdown_of(const TimedStep& step);

// The figures on show. They are averages that change a few times a second, so that they can be read.
struct Metrics {
  StageBreakdown frame;
  std::optional<StageBreakdown> long_step;  // the last step, if steps are outlasting frames
  std::optional<double> fps;                // new states a second
  std::optional<double> step_ms;
  double steps_per_second = 0;
  double redraws_per_second = 0;

  // Where the step's own stages are to be found.
  [[nodiscard]] const StageBreakdown& stepping() const { return long_step ? *long_step : frame; }
};

// Turns spans into frames' accounts, and those into metrics. A frame is closed only when its last timer
// query has come in, which may be some frames later.
class FrameProfiler {
 public:
  static constexpr std::size_t history_length = 150;

  // With a `refresh_ms` of 0, the metrics are those of each frame alone.
  explicit FrameProfiler(double refresh_ms) : refresh_ms_(refresh_ms) {}

  void add_spans(std::span<const Span> spans) { spans_.insert(spans_.end(), spans.begin(), spans.end()); }

  // A job that began in an earlier frame gets an account of its own, and stays out of the frame's.
  void add_job(const JobResult& outcome, bool within_frame);
  void end_frame(double begin_ms, double end_ms);

  // Closes the frames that ended before `complete_until_ms`, and returns their accounts.
  std::vector<StageBreakdown> settle(double complete_until_ms);

  // After a change that makes the figures so far untrue.
  void forget();

  [[nodiscard]] const Metrics& metrics() const { return metrics_; }
  [[nodiscard]] const std::deque<StageTimes>& history() const { return history_; }

 private:
  struct OpenFrame {
    double begin_ms, end_ms;
  };
  // Since the rate was last published.
  struct States {
    std::optional<double> since_ms;
    int count = 0;
    std::vector<double> step_ms;
  };

  void count_state(double now_ms);
  void publish_frames();

  double refresh_ms_;
  std::vector<Span> spans_;
  std::deque<OpenFrame> open_frames_;
  StageBreakdown closed_;
  int closed_count_ = 0;
  double forgotten_until_ms_ = 0;
  bool frame_has_state_ = false;
  States states_;
  Metrics metrics_;
  std::deque<StageTimes> history_;
};

}  // namespace motes
