#pragma once

#include <optional>
#include <vector>

#include "sim/simulation/simulation.hpp"

namespace motes {

// One step, from its start until its vertices, if it wrote any, had reached OpenGL.
struct TimedStep {
  double begin_ms = 0;
  double end_ms = 0;
  std::vector<Span> spans;

  [[nodiscard]] double ms() const { return end_ms - begin_ms; }
  [[nodiscard]] StageTimes stages() const { return attribute_to_stages(spans, begin_ms, end_ms); }
};

// Times `step`, which advances the simulation and returns false if it was cancelled. Then there is no result.
template <class Step>
std::optional<TimedStep> time_step(Simulation& simulation, const Step& step) {
  const double begin_ms = now_ms();
  const bool complete = step();
  TimedStep timed{begin_ms, now_ms(), simulation.timeline().take()};
  return complete ? std::optional(std::move(timed)) : std::nullopt;
}

inline std::optional<TimedStep> timed_step(Simulation& simulation, VertexSink* sink) {
  return time_step(simulation, [&] { return simulation.step(sink); });
}

// Queues `count` steps, waits once, and appends those that were completed. Only the last writes to `sink`. Each
// lasts until its last span ends, so together they last as long as the call. False if cancelled.
// Where it can, it launches the steps between the first and the last as graphs, and divides their time among
// their tasks in the proportions of those two. A last step that writes vertices is not used for that.
bool timed_steps(Simulation& simulation, int count, VertexSink* sink, std::vector<TimedStep>& steps);

// Replaces the span that follows the first step's with those of `steps` steps like it. `span_counts` has the
// number of spans up to the end of the first step, and of any step after the graphs. It gains those between.
void divide_graphs(int steps, bool samples_last, std::vector<Span>& spans,
                   std::vector<std::size_t>& span_counts);

// The steps that lead to one new state on screen.
struct StepBatch {
  bool reconfigured = false;           // the configuration changed or the scene was reset before them
  bool complete = false;               // none was cancelled, and the last state can be drawn
  std::vector<Span> preparation = {};  // the spans before the first step
  std::vector<TimedStep> steps = {};

  [[nodiscard]] bool has_new_state() const { return complete && !steps.empty(); }

  // The part of the last step's transfer that came before an earlier step: see VertexSink::open_early.
  [[nodiscard]] double early_transfer_ms() const;
};

}  // namespace motes
