#pragma once

#include <array>
#include <string_view>

namespace motes {

// The gravitational constant in the usual units, from CODATA 2018 and Gauss's constant.
struct UnitSystem {
  std::string_view name;
  std::string_view units;
  double gravitational_constant;
};

inline constexpr std::array unit_systems{UnitSystem{"nbody", "G = 1", 1},
                                         UnitSystem{"si", "m, kg, s", 6.6743e-11},
                                         UnitSystem{"cgs", "cm, g, s", 6.6743e-8},
                                         UnitSystem{"au-day", "AU, Msun, days", 2.959122082855911e-4},
                                         UnitSystem{"au-year", "AU, Msun, years", 39.476926421373},
                                         UnitSystem{"pc", "pc, Msun, km/s", 4.30091727e-3},
                                         UnitSystem{"kpc", "kpc, Msun, km/s", 4.30091727e-6},
                                         UnitSystem{"gadget", "kpc, 1e10 Msun, km/s", 43007.1}};

}  // namespace motes
