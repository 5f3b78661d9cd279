#pragma once

#include <deque>
#include <memory>

#include "app/lab/measurement.hpp"

namespace motes {

// An empty result, stamped with this machine, this build and today's date.
SweepResult begin_sweep(SweepPlan plan, const Capabilities& capabilities);

// What a point would take, set-up and the fewest steps together, going by the smaller ones of its case.
double predict_cost_ms(const SweepResult& result, const Case& of, std::int64_t count, double cost_exponent);

// Measures what a result still lacks. It works in slices on the calling thread, so that a window can draw
// between them and never during one.
class Sweep {
 public:
  // Throws InputError if `result` was begun on another machine.
  Sweep(Capabilities capabilities, SweepResult result, Trace* trace = nullptr);

  // True if the result has gained something, and should be saved.
  bool advance(double slice_ms);

  [[nodiscard]] const SweepResult& result() const { return result_; }
  [[nodiscard]] double progress() const;
  [[nodiscard]] std::string activity() const;

 private:
  struct Todo {
    std::size_t of;  // which of the plan's cases
    std::int64_t count;
    enum class Visit : std::uint8_t { first, round, repeat } visit = Visit::first;
  };

  [[nodiscard]] double predicted_ms(const Todo& todo) const;
  [[nodiscard]] double longest_point_ms() const;
  [[nodiscard]] double budget_ms() const;
  [[nodiscard]] std::optional<std::string> reason_to_skip(const Todo& todo) const;
  bool measure(double slice_ms);
  void skip(std::string reason);
  void queue_round();
  void queue_repeats();

  Capabilities capabilities_;
  SweepResult result_;
  Trace* trace_;
  std::vector<SimulationConfig> configs_;  // one for each case
  std::unique_ptr<GpuMonitor> monitor_;
  Ceilings ceilings_;
  std::deque<std::function<void()>> ceiling_parts_;
  std::deque<Todo> todo_;
  bool repeats_queued_ = false;
  std::unique_ptr<Measurement> measurement_;
  double left_ms_ = 0;
  double for_rounds_ms_ = 0;  // the part of it that first visits leave alone
};

}  // namespace motes
