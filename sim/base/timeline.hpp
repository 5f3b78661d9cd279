#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

// All timing goes through here: work on any processor is recorded as a span on the steady clock.
namespace motes {

double now_ms();

enum class Stage : std::uint8_t { kernel, upload, download, interop, draw, ui, history, stream, waiting };

inline constexpr std::array all_stages{Stage::kernel,  Stage::upload, Stage::download,
                                       Stage::interop, Stage::draw,   Stage::ui,
                                       Stage::history, Stage::stream, Stage::waiting};

std::string_view name_of(Stage stage);

// The thread or GPU queue that did the work, which also determines the clock that timed it.
enum class Track : std::uint8_t { window, worker, device, opengl };

// The work that a stage did, counted from its source code and not by hardware counters.
struct Work {
  double bytes = 0;
  double flops = 0;
  double interactions = 0;

  Work& operator+=(const Work& more) {
    bytes += more.bytes;
    flops += more.flops;
    interactions += more.interactions;
    return *this;
  }
  Work operator*(double times) const { return {bytes * times, flops * times, interactions * times}; }
};

struct Task {
  Stage stage = Stage::kernel;
  const char* name = "";  // must be a string literal
  Work work = {};

  [[nodiscard]] bool same_as(const Task& other) const {
    return stage == other.stage && std::string_view(name) == other.name;
  }
};

struct Span {
  Task task;
  Track track = Track::worker;
  double begin_ms = 0;
  double end_ms = 0;
  bool is_estimated = false;  // a share of a longer span that was measured

  [[nodiscard]] double ms() const { return end_ms - begin_ms; }
};

// An NVTX range for Nsight, which lasts for the lifetime of the object.
class ProfilerRange {
 public:
  explicit ProfilerRange(const char* name);
  ~ProfilerRange();
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
};

// Collects spans. Not thread-safe.
class Timeline {
 public:
  void add(const Span& span) { spans_.push_back(span); }
  void add_work(const Work& work) { spans_.back().task.work += work; }  // to the last span
  [[nodiscard]] std::size_t size() const { return spans_.size(); }
  std::vector<Span> take() { return std::exchange(spans_, {}); }

  // Times work that is complete when `body` returns.
  template <class Body>
  void time(const Task& task, Track track, const Body& body) {
    const ProfilerRange range(task.name);
    const double begin = now_ms();
    body();
    add({task, track, begin, now_ms()});
  }

 private:
  std::vector<Span> spans_;
};

class StageTimes {
 public:
  double& operator[](Stage stage) { return ms_.at(static_cast<std::size_t>(stage)); }
  double operator[](Stage stage) const { return ms_.at(static_cast<std::size_t>(stage)); }
  [[nodiscard]] double total() const;
  [[nodiscard]] double transfers() const;  // upload, download and interop
  StageTimes& operator+=(const StageTimes& more);
  StageTimes operator*(double times) const;

 private:
  std::array<double, all_stages.size()> ms_{};
};

// Attributes every instant from `begin_ms` to `end_ms` to exactly one stage: where spans overlap, to the first
// of kernel, upload, download, history, draw, interop, UI and stream; where there is none, to waiting.
StageTimes attribute_to_stages(std::span<const Span> spans, double begin_ms, double end_ms);

// The sum of all the spans of one task.
struct TaskTotal {
  Task task;
  double ms = 0;
};

// Adds spans to the totals by stage and name, in order of first appearance.
void add_by_task(std::vector<TaskTotal>& totals, std::span<const Span> spans);

}  // namespace motes
