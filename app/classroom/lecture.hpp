#pragma once

#include "app/classroom/course.hpp"
#include "app/loop/frame_loop.hpp"

namespace motes {

// The window's way through the lessons: for each a question, its figures, and the explanation.
// The user's simulation is suspended while it is open, and nothing measured here reaches the live figures.
class Lecture {
 public:
  explicit Lecture(FrameLoop& loop) : loop_(&loop) {}

  void open(std::string_view name);
  void open() { open_ = true; }
  void close();

  // A clicker's two buttons.
  void forward();
  void back();
  void cancel() { wants_measuring_ = false; }

  // Between frames. It measures on this thread, and calls `draw_frame` between two measurements.
  void work(const std::string& program, const std::function<void()>& draw_frame);

  [[nodiscard]] bool is_open() const { return open_; }
  [[nodiscard]] bool measuring() const { return wants_measuring_; }
  [[nodiscard]] const std::vector<Lesson>& lessons() const { return lessons_; }
  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] const Lesson& lesson() const { return lessons_[index_]; }
  [[nodiscard]] const std::optional<LessonResult>& result() const { return result_; }

  // 0 is the question, then come the figures, and then the explanation.
  [[nodiscard]] int slide() const { return slide_; }
  [[nodiscard]] int last_slide() const { return static_cast<int>(lesson().figures.size()) + 1; }

 private:
  void go_to(std::size_t index);

  FrameLoop* loop_;
  std::vector<Lesson> lessons_ = all_lessons();
  std::size_t index_ = 0;
  int slide_ = 0;
  bool open_ = false;
  bool wants_measuring_ = false;
  std::optional<LessonResult> result_;
};

}  // namespace motes
