#pragma once

#include "app/lab/sampler.hpp"
#include "app/lab/sweep_result.hpp"
#include "app/metrics/trace.hpp"
#include "app/runner/capabilities.hpp"
#include "app/runner/pipeline.hpp"

namespace motes {

// Where a measured step's vertices go. The desktop and the web page each define it.
std::unique_ptr<VertexOutput> make_measured_output(const Capabilities& capabilities, bool splats);

// Measures one point with the same pipeline as the window, on the calling thread, in time slices.
// It starts from newly allocated memory, so that it does not depend on what was measured before.
class Measurement {
 public:
  // Without OpenGL in `capabilities`, vertices go only to host memory. Otherwise its context must be current.
  // With `splats`, which needs compute shaders, a step ends when its particles have been splatted.
  Measurement(const Capabilities& capabilities, const Case& of, SimulationConfig config, double budget_ms,
              Trace* trace, bool splats = false);

  // True when finished. Throws what the pipeline throws.
  bool advance(double slice_ms);

  [[nodiscard]] SweepPoint point() const;

 private:
  bool prepare(double slice_ms);
  void sample();

  SimulationConfig config_;
  Trace* trace_;
  Pipeline pipeline_;
  Sampler sampler_;
  SweepPoint point_;
  double min_slice_ms_ = 0;
  std::map<Stage, std::vector<double>> stage_ms_;
};

}  // namespace motes
