#include "app/classroom/lecture.hpp"

#include "render/gl/gl.hpp"

#include <algorithm>
#include <cmath>

namespace motes {

void Lecture::open(std::string_view name) {
  go_to(static_cast<std::size_t>(std::ranges::find(lessons_, find_lesson(name).name, &Lesson::name) -
                                 lessons_.begin()));
  open();
}

void Lecture::open() {
  if (!suspension_) suspension_.emplace(*runner_);
}

void Lecture::close() {
  cancel();
  suspension_.reset();
}

void Lecture::cancel() {
  measuring_ = false;
  // The lesson is waiting between two measurements, and ends as soon as it continues.
  if (worker_) continue_measuring(HUGE_VAL);
}

void Lecture::go_to(std::size_t index) {
  cancel();
  index_ = index;
  slide_ = 0;
  result_.reset();
}

void Lecture::forward() {
  if (slide_ == 0) {
    measuring_ = true;
  } else if (slide_ < last_slide()) {
    ++slide_;
  } else if (index_ + 1 < lessons_.size()) {
    go_to(index_ + 1);
  } else {
    close();
  }
}

void Lecture::back() {
  if (measuring_) {
    cancel();
  } else if (slide_ > 0) {
    --slide_;
  } else if (index_ > 0) {
    go_to(index_ - 1);
  }
}

void Lecture::update() {
  constexpr double slice_ms = 150;
  if (!measuring_ || !runner_->idle()) return;
  gl::finish();
  if (!worker_) start_measuring();
  continue_measuring(slice_ms);
}

void Lecture::start_measuring() {
  result_.reset();
  start_ms_ = now_ms();
  Worker& worker = worker_.emplace();
  worker.start([this, &worker] {
    const auto go_on = [&] {
      bool wanted = false;
      worker.on_owner([&] { wanted = measuring_; });
      return wanted;
    };
    const auto on_gl_thread = [&](const std::function<void()>& call) {
      worker.on_owner([&] {
        if (!measuring_) throw LessonCancelled();
        call();
      });
    };
    result_ =
        run_lesson(lesson(), runner_->capabilities(), runner_->requested().execution.backend, program, go_on,
                   on_gl_thread, [&](const LessonProgress& now) { worker.on_owner([&] { progress_ = now; }); });
  });
}

void Lecture::continue_measuring(double slice_ms) {
  try {
    if (!worker_.value().serve_until_waiting(now_ms() + slice_ms)) return;
    slide_ = 1;
  } catch (const LessonCancelled&) {
    slide_ = 0;
  } catch (const std::exception& error) {
    notices_->post(std::string("The lesson stopped: ") + error.what() + ".");
  }
  worker_.reset();
  progress_ = {};
  measuring_ = false;
}

}  // namespace motes
