// In the page, a job runs on its owner's thread, which is itself a web worker. See Page::poll for how a long
// one is interrupted.
#include "app/runner/worker.hpp"

#include <utility>

namespace motes {

Worker::Worker() = default;
Worker::~Worker() = default;

void Worker::start(std::function<void()> job) {
  job_ = std::move(job);
}

bool Worker::serve_until(double /*deadline_ms*/) {
  if (const std::function<void()> job = std::exchange(job_, nullptr)) job();
  return true;
}

void Worker::on_owner(const std::function<void()>& call) {  // NOLINT(*-to-static)
  call();
}

}  // namespace motes
