#include "app/runner/worker.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "sim/base/timeline.hpp"

namespace motes {
namespace {

std::exception_ptr attempt_unlocked(std::unique_lock<std::mutex>& lock, const std::function<void()>& work) {
  std::exception_ptr error;
  lock.unlock();
  try {
    work();
  } catch (...) {
    error = std::current_exception();
  }
  lock.lock();
  return error;
}

}  // namespace

Worker::Worker() : thread_([this] { run(); }) {}

Worker::~Worker() {
  std::unique_lock lock(mutex_);
  quitting_ = true;
  changed_.notify_all();
  lock.unlock();
  thread_.join();
}

void Worker::start(std::function<void()> job) {
  const std::scoped_lock lock(mutex_);
  job_ = std::move(job);
  changed_.notify_all();
}

void Worker::run() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return job_ || quitting_; });
    if (quitting_) return;
    job_error_ = attempt_unlocked(lock, job_);
    job_ = nullptr;
    changed_.notify_all();
  }
}

bool Worker::serve_until(double deadline_ms) {
  std::unique_lock lock(mutex_);
  while (job_) {
    answer_call(lock);
    const double left_ms = deadline_ms - now_ms();
    if (left_ms <= 0) return false;
    changed_.wait_for(lock, std::chrono::duration<double, std::milli>(std::min(left_ms, 1000.0)),
                      [&] { return !job_ || call_ != nullptr; });
  }
  return end_job();
}

bool Worker::serve_until_waiting(double deadline_ms) {
  std::unique_lock lock(mutex_);
  while (job_) {
    answer_call(lock);
    changed_.wait(lock, [&] { return !job_ || call_ != nullptr; });
    if (job_ && now_ms() >= deadline_ms) return false;
  }
  return end_job();
}

void Worker::answer_call(std::unique_lock<std::mutex>& lock) {
  if (call_ == nullptr) return;
  call_error_ = attempt_unlocked(lock, *call_);
  call_ = nullptr;
  changed_.notify_all();
}

bool Worker::end_job() {
  if (job_error_) std::rethrow_exception(std::exchange(job_error_, nullptr));
  return true;
}

void Worker::on_owner(const std::function<void()>& call) {
  if (std::this_thread::get_id() != thread_.get_id()) {
    call();
    return;
  }
  std::unique_lock lock(mutex_);
  call_ = &call;
  changed_.notify_all();
  changed_.wait(lock, [&] { return call_ == nullptr || quitting_; });
  if (std::exchange(call_, nullptr) != nullptr) throw std::runtime_error("the window is closing");
  if (call_error_) std::rethrow_exception(std::exchange(call_error_, nullptr));
}

}  // namespace motes
