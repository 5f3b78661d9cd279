#pragma once

#include "sim/core/state.hpp"

namespace motes {

// One particle's contribution to the totals: the particle as a body in the user's units.
template <class T>
struct TotalsTerm {
  using Sum = Totals;

  Particles<T> particles;
  bool has_radii;
  Units units;

  MOTES_HD Body operator()(std::int64_t i) const {
    const double size = particles.mass != nullptr ? particles.mass[i] : 1;
    return units.to_user({cast<double>(particles.position.get(i)), cast<double>(particles.velocity.get(i)),
                          has_radii ? size * (unit_ball_volume * size * size) : size});
  }
};

}  // namespace motes
