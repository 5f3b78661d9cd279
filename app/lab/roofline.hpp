#pragma once

#include <optional>
#include <string>

#include "sim/ceilings/ceilings.hpp"

namespace motes {

// The state, the scratch and the records that a step's kernels go through.
double working_set_bytes(const SimulationConfig& config);

// A kernel under its processor's roof.
struct RooflinePoint {
  double intensity = 0;  // flops a byte
  double flops_per_s = 0;
  double share = 0;  // of the roof at that intensity
  bool memory_bound = false;
  bool fits_in_cache = false;  // so it may pass a roof that was measured on main memory

  // "91% of the memory bandwidth"
  [[nodiscard]] std::string describe() const;
};

// Nothing if no work was counted.
std::optional<RooflinePoint> place_under(const Roof& roof, Precision precision, const Work& work, double ms,
                                         double working_set);

// A name and a figure for each ceiling.
std::vector<std::pair<std::string, std::string>> list_ceilings(const Ceilings& ceilings);

}  // namespace motes
