#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/classroom/course.hpp"
#include "app/runner/simulation_runner.hpp"

namespace motes {

// Presents the lessons in the window. Each has slides: a question, its figures, the explanation, and the answer
// with its plot. The user's simulation is suspended while it is open, and nothing measured here reaches the
// live figures.
class Lecture {
 public:
  Lecture(SimulationRunner& runner, NoticeQueue& notices) : runner_(&runner), notices_(&notices) {}
  ~Lecture() { cancel(); }
  Lecture(const Lecture&) = delete;
  Lecture& operator=(const Lecture&) = delete;

  std::string program = "motes";  // how a lesson starts a second process

  void open(std::string_view name);
  void open();
  void close();

  // A presentation remote's two buttons.
  void forward();
  void back();

  // Stops measuring.
  void cancel();

  // Call once per frame. The lesson runs on a thread of its own, but only during this call: it stops between
  // two measurements while the caller draws, so that no drawing falls into one.
  void update();

  [[nodiscard]] bool is_open() const { return suspension_.has_value(); }
  [[nodiscard]] bool measuring() const { return measuring_; }
  [[nodiscard]] const LessonProgress& progress() const { return progress_; }
  [[nodiscard]] double measuring_ms() const { return worker_ ? now_ms() - start_ms_ : 0; }
  [[nodiscard]] const std::vector<Lesson>& lessons() const { return lessons_; }
  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] const Lesson& lesson() const { return lessons_[index_]; }
  [[nodiscard]] const std::optional<LessonResult>& result() const { return result_; }

  // Slide 0 is the question, then come the figures, the explanation and the answer.
  [[nodiscard]] int slide() const { return slide_; }
  [[nodiscard]] int last_slide() const { return static_cast<int>(lesson().figures.size()) + 2; }

 private:
  void go_to(std::size_t index);
  void start_measuring();
  void continue_measuring(double slice_ms);

  SimulationRunner* runner_;
  NoticeQueue* notices_;
  std::optional<SimulationRunner::Suspension> suspension_;
  std::vector<Lesson> lessons_ = all_lessons();
  std::size_t index_ = 0;
  int slide_ = 0;
  bool measuring_ = false;
  LessonProgress progress_;
  double start_ms_ = 0;
  std::optional<LessonResult> result_;
  std::optional<Worker> worker_;  // while a lesson is measured
};

}  // namespace motes
