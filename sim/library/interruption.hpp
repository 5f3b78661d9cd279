#pragma once

#include <exception>
#include <functional>
#include <thread>

#include "sim/simulation/simulation.hpp"

namespace motes::library {

// While it lives, the simulation's loops call `check` every 50 ms, and are cancelled if that throws.
class Interruption {
 public:
  // `next_ms` outlasts it, so that many short calls check no more often than one long call.
  Interruption(Simulation& simulation, const std::function<void()>& check, double& next_ms)
      : simulation_(&simulation), check_(&check), next_ms_(&next_ms) {
    if (check) simulation.control().poll = [this] { poll(); };
  }
  ~Interruption() {
    simulation_->control().poll = nullptr;
    simulation_->control().reset();
  }
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;

  // Call it outside the loops, which no exception may leave.
  void throw_if_interrupted() {
    if (*check_) poll();
    if (thrown_) std::rethrow_exception(thrown_);
  }

 private:
  void poll() {
    if (std::this_thread::get_id() != caller_ || thrown_ || now_ms() < *next_ms_) return;
    try {
      (*check_)();
    } catch (...) {
      thrown_ = std::current_exception();
      simulation_->control().cancel(simulation_->config().count);
    }
    *next_ms_ = now_ms() + 50;
  }

  Simulation* simulation_;
  const std::function<void()>* check_;
  double* next_ms_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::exception_ptr thrown_;
};

}  // namespace motes::library
