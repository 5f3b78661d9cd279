#pragma once

#include <map>

#include "app/lab/sweep_plan.hpp"
#include "app/metrics/curve.hpp"
#include "sim/base/statistics.hpp"
#include "sim/ceilings/ceilings.hpp"
#include "sim/device/monitor.hpp"

namespace motes {

// In milliseconds.
struct Timings {
  Summary summary;
  std::vector<double> samples;
  double uncertainty = 0;  // of the median, relative

  static Timings of(std::vector<double> samples);
};

// Above this uncertainty a point is flagged.
inline constexpr double noisy_uncertainty = 0.05;

struct SweepPoint {
  Case of;
  std::int64_t count = 0;
  Timings step;  // wall time, with the records packed and delivered but not drawn
  std::map<Stage, Timings> stages;
  Work work;               // of a step's kernels
  double state_bytes = 0;  // what those kernels go through, on their own processor
  double allocation_ms = 0;
  double first_step_ms = 0;
  std::optional<double> occupancy;
  std::optional<GpuClocks> clocks;
  std::vector<double> round_ms;  // each round's median, if there were several

  [[nodiscard]] bool noisy() const { return step.uncertainty > noisy_uncertainty; }

  // The whole step, in a file that has no kernel time.
  [[nodiscard]] const Timings& kernel() const;

  // Pools another measurement of the same point. The uncertainty then covers the scatter between them too.
  void add_round(const SweepPoint& again);
};

struct SkippedPoint {
  Case of;
  std::int64_t count = 0;
  std::string reason;
};

// A machine as a file remembers it.
struct MachineRecord {
  std::string cpu;
  int threads = 0;
  std::string simd;
  std::string gpu;  // empty if there was none
  std::string driver;

  static MachineRecord of(const Machine& machine, int device);
  [[nodiscard]] std::string name() const;
  bool operator==(const MachineRecord&) const = default;
};

struct SweepResult {
  MachineRecord machine;
  std::string version;
  std::string compiler;
  std::string date;
  std::string opengl;  // the renderer that the records went to; empty if they stopped in main memory
  double context_ms = 0;

  SweepPlan plan;
  std::optional<Ceilings> ceilings;
  std::vector<SweepPoint> points;
  std::vector<SkippedPoint> skipped;
  std::vector<SweepPoint> repeats;  // the first point on each processor, measured again at the end
  bool complete = false;

  // The cases that have points, in order of appearance.
  [[nodiscard]] std::vector<Case> measured_cases() const;

  // By rising count.
  [[nodiscard]] std::vector<const SweepPoint*> points_of(const Case& of) const;
  [[nodiscard]] const SweepPoint* find(const Case& of, std::int64_t count) const;

  // Medians, moved by `lean` times their uncertainty.
  [[nodiscard]] Curve curve(const Case& of, double lean = 0) const;
};

// A sweep and where it came from, for showing beside others.
struct LabelledSweep {
  enum class Origin : std::uint8_t { this_run, file, recording };

  SweepResult result;
  Origin origin = Origin::this_run;
  std::string file;

  // Says so wherever it was not measured here and now.
  [[nodiscard]] std::string title() const;
};

}  // namespace motes
