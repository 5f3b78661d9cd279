#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace motes {

// Runs a function on OpenGL's thread, and waits for it.
using OnGlThread = std::function<void(const std::function<void()>&)>;

// For code that is on OpenGL's thread already.
inline void call_directly(const std::function<void()>& call) {
  call();
}

// A thread that runs one job at a time, and can have its owner's thread make the calls that only it can:
// OpenGL's. A web page may have no threads, so there a job runs within `serve_until`: see
// web/engine/worker.cpp.
class Worker {
 public:
  Worker();
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  void start(std::function<void()> job);

  // Instead of `start`, for a job that the owner would only wait for. Waking a thread can take 0.2 ms.
  void run_here(const std::function<void()>& job) {
    try {
      job();
    } catch (...) {
      job_error_ = std::current_exception();
    }
  }

  // Answers the job's calls until it ends (true) or the steady clock reaches the deadline. Rethrows what it
  // threw.
  bool serve_until(double deadline_ms);

  // The same, but it returns false only while the job is waiting in `on_owner`, where it then stays until the
  // next call. So the job runs only during this call.
  bool serve_until_waiting(double deadline_ms);

  // Runs `call` on the owner's thread and waits for it. Rethrows what it threw.
  void on_owner(const std::function<void()>& call);

 private:
  void run();
  void answer_call(std::unique_lock<std::mutex>& lock);
  bool end_job();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::function<void()> job_;
  const std::function<void()>* call_ = nullptr;
  std::exception_ptr job_error_;
  std::exception_ptr call_error_;
  bool quitting_ = false;
  std::thread thread_;
};

}  // namespace motes
