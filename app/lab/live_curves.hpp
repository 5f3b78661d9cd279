#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "app/lab/curve.hpp"
#include "sim/core/scene.hpp"

namespace motes {

// The scene and the settings that change a step's cost, other than count and path. Only curves that agree
// on it may be compared.
std::string cost_key(const Setup& setup);

// The same path, without the settings that its backend ignores.
Path essential(Path path);

// What the running window has measured so far, as the user drags and switches.
class LiveCurves {
 public:
  void add(const Setup& setup, double kernel_ms, double total_ms);

  // One for each path tried with this set-up's cost key. A point is the median of recent steps near its count.
  [[nodiscard]] std::vector<Curve> comparable_to(const Setup& setup) const;

 private:
  struct Bin {
    std::deque<CurvePoint> samples;
    CurvePoint median;
  };
  struct Series {
    std::string key;
    Path path;
    std::map<int, Bin> bins;
  };

  std::vector<Series> series_;
};

}  // namespace motes
