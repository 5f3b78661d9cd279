#pragma once

#include <optional>
#include <string>

#include "sim/ceilings/ceilings.hpp"

namespace motes {

// The size of the state, the scratch buffers and the vertices that a step's kernels access.
double working_set_bytes(const SimulationConfig& config);

// A kernel's position on its processor's roofline.
struct RooflinePoint {
  double intensity = 0;  // flops per byte
  double flops_per_s = 0;
  double share = 0;  // of the roof at that intensity
  bool memory_bound = false;
  bool fits_in_cache = false;  // so it may exceed the bandwidth that was measured on DRAM

  // "91% of the memory bandwidth"
  [[nodiscard]] std::string describe() const;
};

// Empty if no work was counted.
std::optional<RooflinePoint> place_under(const Roof& roof, Precision precision, const Work& work, double ms,
                                         double working_set);

// A name and a formatted value for each ceiling.
std::vector<std::pair<std::string, std::string>> list_ceilings(const Ceilings& ceilings);

}  // namespace motes
