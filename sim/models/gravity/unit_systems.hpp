#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace motes {

// The gravitational constant in the usual units, from CODATA 2018 and Gauss's constant.
struct UnitSystem {
  // Some constants are nearly equal, so a guess from the speeds must consider what the units are used for.
  enum class Use : std::uint8_t { any, planets, clusters };

  std::string_view name;
  std::string_view units;
  double gravitational_constant;
  Use use = Use::any;
};

inline constexpr std::array unit_systems{
    UnitSystem{"nbody", "G = 1", 1},
    UnitSystem{"si", "m, kg, s", 6.6743e-11},
    UnitSystem{"cgs", "cm, g, s", 6.6743e-8},
    UnitSystem{"au-day", "AU, Msun, days", 2.959122082855911e-4, UnitSystem::Use::planets},
    UnitSystem{"au-year", "AU, Msun, years", 39.476926421373, UnitSystem::Use::planets},
    UnitSystem{"pc", "pc, Msun, km/s", 4.30091727e-3, UnitSystem::Use::clusters},
    UnitSystem{"kpc", "kpc, Msun, km/s", 4.30091727e-6, UnitSystem::Use::clusters},
    UnitSystem{"gadget", "kpc, 1e10 Msun, km/s", 43007.1, UnitSystem::Use::clusters},
    UnitSystem{"gadget-mpc", "Mpc, 1e10 Msun, km/s", 43.0071, UnitSystem::Use::clusters},
    UnitSystem{"mpc", "Mpc, Msun, km/s", 4.30091727e-9, UnitSystem::Use::clusters},
    UnitSystem{"km", "km, kg, s", 6.6743e-20, UnitSystem::Use::planets}};

}  // namespace motes
