#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "app/metrics/curve.hpp"
#include "sim/core/scene.hpp"

namespace motes {

// The scene and the settings that change a step's cost, other than count and path. Only curves that agree
// on it may be compared.
std::string cost_key(const SimulationConfig& config);

// The same path, without the settings that its backend ignores.
ExecutionConfig without_ignored_settings(ExecutionConfig execution);

// What the running window has measured so far, as the user drags and switches.
class LiveCurves {
 public:
  void add(const SimulationConfig& config, double kernel_ms, double total_ms);

  // One for each path tried with this set-up's cost key. A point is the median of recent steps near its count.
  [[nodiscard]] std::vector<Curve> comparable_to(const SimulationConfig& config) const;

 private:
  struct Bin {
    std::deque<CurvePoint> samples;
    CurvePoint median;
  };
  struct Series {
    std::string key;
    ExecutionConfig execution;
    std::map<int, Bin> bins;
  };

  std::vector<Series> series_;
};

}  // namespace motes
