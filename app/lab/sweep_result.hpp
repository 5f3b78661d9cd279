#pragma once

#include <map>

#include "app/lab/sweep_plan.hpp"
#include "app/metrics/curve.hpp"
#include "app/metrics/estimate.hpp"
#include "sim/base/statistics.hpp"
#include "sim/base/warning.hpp"
#include "sim/ceilings/ceilings.hpp"
#include "sim/device/monitor.hpp"

namespace motes {

// In milliseconds.
struct Timings {
  Summary summary;
  std::vector<double> samples;
  double uncertainty = 0;  // of the median, relative

  static Timings of(std::vector<double> samples);
  [[nodiscard]] Estimate estimate() const { return {summary.median, uncertainty}; }
};

// Above this uncertainty a point is flagged.
inline constexpr double noisy_uncertainty = 0.05;

struct SweepPoint {
  Case of;
  std::int64_t count = 0;
  Timings step;  // wall time, including vertex packing and transfer but not drawing
  std::map<Stage, Timings> stages;
  Work work;               // of a step's kernels
  double state_bytes = 0;  // the working set of those kernels
  double allocation_ms = 0;
  double first_step_ms = 0;
  std::optional<double> occupancy;
  std::optional<GpuClocks> clocks;
  std::vector<double> round_ms;       // each round's median, if there were several
  bool busy = false;                  // other work was running while it was measured
  std::optional<double> replaced_ms;  // the median of an earlier measurement that was discarded

  [[nodiscard]] bool noisy() const { return step.uncertainty > noisy_uncertainty; }

  // ", noisy", ", machine busy" or nothing.
  [[nodiscard]] std::string caveat() const;

  // Falls back on the whole step, for a file that has no kernel times.
  [[nodiscard]] const Timings& kernel() const;

  // Pools another measurement of the same point. The uncertainty then covers the scatter between them too.
  void add_round(const SweepPoint& again);
};

struct SkippedPoint {
  Case of;
  std::int64_t count = 0;
  std::string reason;
};

// What WebGPU ran on.
struct AdapterRecord {
  std::string name;
  std::string api;
  bool software = false;
  bool has_timestamps = true;

  bool operator==(const AdapterRecord&) const = default;
};

// The description of a machine that is stored in files.
struct MachineRecord {
  std::string cpu;
  int threads = 0;
  std::string simd;
  std::string gpu;  // empty if there was none; never a software adapter
  std::string driver;
  std::optional<AdapterRecord> adapter = {};
  std::string browser = {};  // empty for a native program

  // With the GPU and the adapter that are used, or else the chosen ones.
  static MachineRecord of(const Machine& machine, std::vector<ExecutionConfig> used = {});
  [[nodiscard]] std::string name() const;
  bool operator==(const MachineRecord&) const = default;
};

// The files that were asked for besides the JSON, relative to its folder, so that --resume can write them.
struct SweepOutputNames {
  std::string csv;
  std::string report;
  bool recording = false;  // they include the built-in recording

  bool operator==(const SweepOutputNames&) const = default;
};

struct SweepResult {
  std::string name;  // whose result it is; may be empty
  MachineRecord machine;
  std::string version;
  std::string compiler;
  std::string date;
  std::string opengl;  // the renderer that received the vertices; empty if they stayed in host memory
  double context_ms = 0;

  SweepPlan plan;
  std::optional<Ceilings> ceilings;
  std::vector<SweepPoint> points;
  std::vector<SkippedPoint> skipped;
  std::vector<SweepPoint> repeats;  // the first point on each processor, measured again at the end
  bool complete = false;
  std::optional<Warning> busy;  // the first evidence of other work during the sweep
  bool ceilings_busy = false;   // the ceilings were measured during such work
  SweepOutputNames outputs;

  // The cases that have points, in order of appearance.
  [[nodiscard]] std::vector<Case> measured_cases() const;

  // Sorted by count.
  [[nodiscard]] std::vector<const SweepPoint*> points_of(const Case& of) const;
  [[nodiscard]] const SweepPoint* find(const Case& of, std::int64_t count) const;

  // The medians of all of a case's points.
  [[nodiscard]] Curve curve(const Case& of) const;

  // Most points are very noisy. The few others are then quiet only by luck, and none can be trusted.
  [[nodiscard]] bool too_noisy() const;

  // Only the points whose `measure` can support a finding, with its uncertainty.
  [[nodiscard]] Curve reliable_curve(const Case& of, Measure measure) const;
};

// A sweep and where it came from, for showing beside others.
struct LabelledSweep {
  enum class Origin : std::uint8_t { this_run, file, recording };

  SweepResult result;
  Origin origin = Origin::this_run;
  std::string file;

  // Starts with "Recorded on" unless it was measured in this run.
  [[nodiscard]] std::string title() const;
};

}  // namespace motes
