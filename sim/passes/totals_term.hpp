#pragma once

#include "sim/core/state.hpp"
#include "sim/passes/totals.hpp"

namespace motes {

// One particle's contribution to the totals: the particle as a body in the user's units.
template <class T>
struct TotalsTerm {
  using Sum = Totals;

  Particles<T> particles;
  bool has_radii;
  Units units;
  double waiting_below;  // particles that wait for an inlet do not count

  MOTES_HD Body operator()(std::int64_t i) const {
    if (particles.position.z[i] < waiting_below) return {};
    const double size = particles.mass != nullptr ? particles.mass[i] : 1;
    return units.to_user({cast<double>(particles.position.get(i)), cast<double>(particles.velocity.get(i)),
                          has_radii ? size * (unit_ball_volume * size * size) : size});
  }
};

// One particle's energy in an external potential.
template <class T>
struct PotentialTerm {
  struct Sum {
    double energy = 0;

    MOTES_HD void add(double more) { energy += more; }
  };

  TotalsTerm<T> bodies;
  ExternalPotential potential;

  MOTES_HD double operator()(std::int64_t i) const {
    const Body body = bodies(i);
    return body.mass > 0 ? body.mass * potential.at(body.position) : 0;
  }
};

}  // namespace motes
