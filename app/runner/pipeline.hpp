#pragma once

#include <vector>

#include "app/runner/query.hpp"
#include "render/vertex_transfer.hpp"
#include "sim/simulation/accuracy.hpp"
#include "sim/simulation/machine.hpp"

namespace motes {

struct Job {
  SimulationConfig config;
  bool restart = false;
  int steps = 0;
  bool leave_room = false;  // allocate ahead, for a count that is being dragged
  double warm_up_ms = 0;
  bool check_finite = false;                                  // after the steps, now and then
  bool check_accuracy = false;                                // in place of steps
  std::function<std::string(const Simulation&)> errand = {};  // likewise
  UserInput user_input = {};
  Query inquiry = {};
};

// One step, from its start until its records, if it packed any, had arrived.
struct TimedStep {
  double begin_ms = 0;
  double end_ms = 0;
  std::vector<Span> spans;

  [[nodiscard]] double ms() const { return end_ms - begin_ms; }
  [[nodiscard]] StageTimes stages() const { return attribute_to_stages(spans, begin_ms, end_ms); }
};

// Nothing if the step was cancelled.
std::optional<TimedStep> timed_step(Simulation& simulation, VertexSink* sink);

struct JobResult {
  bool changed = false;           // the order had another set-up, or a restart
  bool delivered = false;         // all its steps were taken, and the last state can be drawn
  std::vector<Span> preparation;  // the spans before the first step
  std::vector<TimedStep> steps;
  std::optional<Accuracy> accuracy = {};
  bool finite = true;
  std::string errand_report = {};
  QueryResult answers = {};
};

// A simulation and the delivery of its records. `run` is a worker's job; the rest is for between jobs.
class Pipeline {
 public:
  Pipeline(VertexBuffers* buffers, bool draws_on_device, OnGlThread on_gl_thread)
      : on_gl_thread_(std::move(on_gl_thread)), transfer_(buffers, draws_on_device, on_gl_thread_) {}

  // Throws TooManyParticles before it changes anything. After any other error, an earlier order can be run
  // again.
  JobResult run(const Job& order);

  [[nodiscard]] const Simulation& simulation() const { return simulation_; }
  JobControl& control() { return simulation_.control(); }
  [[nodiscard]] bool settled_on(const SimulationConfig& config) const {
    return settled_ && simulation_.config() == config;
  }

  // Written only on OpenGL's thread, which may so read it during a job.
  struct Room {
    MemoryUse used;
    std::int64_t largest_count = 0;
  };
  [[nodiscard]] const Room& room() const { return room_; }

  // For between jobs: models allocate their scratch as they step.
  void recount_memory() { room_.used = simulation_.memory() + transfer_.memory(); }

 private:
  bool change_to(const Job& order);
  bool still_finite();
  std::optional<std::int64_t> particle_to_follow(const Query& inquiry, bool started_again);

  OnGlThread on_gl_thread_;

  Simulation simulation_;
  VertexTransfer transfer_;
  AccuracyCheck accuracy_;
  bool settled_ = false;  // state and buffers are both whole
  double next_check_ms_ = 0;
  Room room_;
};

}  // namespace motes
