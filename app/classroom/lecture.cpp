#include "app/classroom/lecture.hpp"

#include <algorithm>

namespace motes {

void Lecture::open(std::string_view name) {
  go_to(static_cast<std::size_t>(std::ranges::find(lessons_, find_lesson(name).name, &Lesson::name) -
                                 lessons_.begin()));
  open_ = true;
}

void Lecture::close() {
  open_ = wants_measuring_ = false;
}

void Lecture::go_to(std::size_t index) {
  index_ = index;
  slide_ = 0;
  wants_measuring_ = false;
  result_.reset();
}

void Lecture::forward() {
  if (slide_ == 0) {
    wants_measuring_ = true;
  } else if (slide_ < last_slide()) {
    ++slide_;
  } else if (index_ + 1 < lessons_.size()) {
    go_to(index_ + 1);
  } else {
    close();
  }
}

void Lecture::back() {
  if (std::exchange(wants_measuring_, false)) return;
  if (slide_ > 0) {
    --slide_;
  } else if (index_ > 0) {
    go_to(index_ - 1);
  }
}

void Lecture::work(const std::string& program, const std::function<void()>& draw_frame) {
  if (!wants_measuring_ || !loop_->idle()) return;
  const Lesson measured = lesson();
  double drawn_ms = now_ms();
  const auto go_on = [&] {
    if (now_ms() - drawn_ms > 150) {
      draw_frame();
      drawn_ms = now_ms();
    }
    glFinish();  // no drawing may fall into a measurement
    return wants_measuring_ && lesson().name == measured.name;
  };
  try {
    result_ = run_lesson(measured, loop_->capabilities(), loop_->wanted().execution.device, program, go_on);
    slide_ = 1;
  } catch (const LessonCancelled&) {
    result_.reset();
  } catch (const std::exception& error) {
    loop_->post(std::string("The lesson stopped: ") + error.what() + ".");
  }
  wants_measuring_ = false;
}

}  // namespace motes
