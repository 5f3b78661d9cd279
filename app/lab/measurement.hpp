#pragma once

#include "app/lab/sampler.hpp"
#include "app/lab/sweep_result.hpp"
#include "app/metrics/trace.hpp"
#include "app/runner/capabilities.hpp"
#include "app/runner/pipeline.hpp"

namespace motes {

// One point, measured through the window's own pipeline, on the calling thread, a slice of time at a time.
// It starts from fresh memory, so that it does not depend on what was measured before.
class Measurement {
 public:
  // Without OpenGL in `capabilities`, records go as far as main memory. Otherwise its context must be current.
  Measurement(const Capabilities& capabilities, const Case& of, SimulationConfig config, double budget_ms,
              Trace* trace);

  // True when finished. Throws what the pipeline throws.
  bool advance(double slice_ms);

  [[nodiscard]] SweepPoint point() const;

 private:
  bool set_up(double slice_ms);
  void sample();

  SimulationConfig config_;
  Trace* trace_;
  std::unique_ptr<VertexBuffers> buffers_;
  Pipeline pipeline_;
  Sampler sampler_;
  SweepPoint point_;
  double least_slice_ms_ = 0;
  std::map<Stage, std::vector<double>> stage_ms_;
};

}  // namespace motes
