#include "sim/base/thread_pool.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "sim/base/platform.hpp"
#include "sim/base/platform_program.hpp"

namespace motes::cpu {
namespace {

using Counter = std::atomic<std::int32_t>;  // the type that the system can sleep on directly

// Spins before it sleeps, since the gaps within a step are shorter than waking a thread takes. Spinning in vain
// takes the core from drawing or from other programs, so each long wait halves the next one's spin.
class Waiter {
 public:
  explicit Waiter(bool may_spin) : max_spin_(may_spin ? std::chrono::microseconds(500) : Duration()) {}

  // While `running` is above zero the loop's last threads are still at work, and the next loop may follow at
  // once, so it spins for longer.
  void wait_until(const Counter& counter, std::int32_t wanted, const Counter& running) {
    const auto begin = Clock::now();
    do {
      for (int poll = 0; poll < 32; ++poll) {
        if (counter.load(std::memory_order_acquire) == wanted) {
          spin_ = std::min(spin_ + spin_ / 4, max_spin_);
          return;
        }
        hwy::Pause();
      }
    } while (Clock::now() - begin < spin_ || (running > 0 && Clock::now() - begin < 4 * spin_));
    for (std::int32_t seen = counter; seen != wanted; seen = counter) platform::sleep_while(counter, seen);
    spin_ = Clock::now() - begin < 2 * max_spin_ ? max_spin_ : std::max(spin_ / 2, max_spin_ / 16);
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Duration = Clock::duration;

  Duration max_spin_;
  Duration spin_ = max_spin_;
};

class ThreadPool;

struct ThreadState {
  std::unique_ptr<ThreadPool> pool;
  int number = 0;
  bool in_loop = false;
};

ThreadState& this_thread_state();

class ThreadPool {
 public:
  explicit ThreadPool(int threads) : may_spin_(threads <= platform::usable_cores()) {
    try {
      for (int number = 1; number < threads; ++number) workers_.emplace_back([this, number] { work(number); });
    } catch (...) {
      stop();
      throw;
    }
  }
  ~ThreadPool() { stop(); }
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  [[nodiscard]] int threads() const { return static_cast<int>(workers_.size()) + 1; }

  void run(const std::function<void(int)>& body) {
    start(&body);
    call_body(0);
    caller_.wait_until(running_, 0, running_);
    if (failed_.exchange(false)) std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  void start(const std::function<void(int)>* body) {
    body_ = body;
    running_.store(threads() - 1, std::memory_order_relaxed);
    phase_ ^= 1;
    platform::wake_sleepers(phase_);
  }

  void stop() {
    start(nullptr);
    for (std::thread& worker : workers_) worker.join();
  }

  void call_body(int number) noexcept {
    ThreadState& own = this_thread_state();
    own.number = number;
    own.in_loop = true;
    try {
      (*body_)(number);
    } catch (...) {
      if (!failed_.exchange(true)) error_ = std::current_exception();
    }
    own.in_loop = false;
  }

  void work(int number) {
    Waiter waiter(may_spin_);
    for (std::int32_t phase = 1;; phase ^= 1) {
      waiter.wait_until(phase_, phase, running_);
      if (body_ == nullptr) return;
      call_body(number);
      if (--running_ == 0) platform::wake_sleepers(running_);
    }
  }

  // The two counters have a cache line each, since the workers spin on one while they write to the other.
  alignas(128) Counter phase_ = 0;                  // flips to start a loop
  const std::function<void(int)>* body_ = nullptr;  // null tells the workers to exit
  alignas(128) Counter running_ = 0;
  alignas(128) bool may_spin_;
  Waiter caller_{may_spin_};
  std::atomic<bool> failed_ = false;
  std::exception_ptr error_;
  std::vector<std::thread> workers_;
};

ThreadState& this_thread_state() {
  thread_local ThreadState state;
  return state;
}

// The workers do not exist in a forked process, so their pool can be neither used nor destroyed there.
void abandon_pool() {
  [[maybe_unused]] const ThreadPool* const abandoned = this_thread_state().pool.release();
}

}  // namespace

void on_threads(int threads, const std::function<void(int thread)>& body) {
  ThreadState& own = this_thread_state();
  if (threads == 1 || own.in_loop) {
    for (int number = 0; number < threads; ++number) body(number);
    return;
  }
  if (!own.pool || own.pool->threads() != threads) {
    static std::once_flag registered;
    std::call_once(registered, platform::call_in_forked_child, abandon_pool);
    own.pool.reset();
    own.pool = std::make_unique<ThreadPool>(threads);
  }
  own.pool->run(body);
}

bool for_pieces(int threads, std::int64_t pieces, const std::function<bool(std::int64_t piece)>& body) {
  std::atomic<std::int64_t> next = 0;
  std::atomic<bool> complete = true;
  on_threads(pieces > 1 ? threads : 1, [&](int /*thread*/) {
    for (std::int64_t piece = next++; piece < pieces && complete; piece = next++) {
      if (!body(piece)) complete = false;
    }
  });
  return complete;
}

int thread_number() {
  return this_thread_state().number;
}

}  // namespace motes::cpu
