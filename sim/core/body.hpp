#pragma once

#include <span>

#include "sim/base/vec3.hpp"

namespace motes {

template <class T>
struct BasicBody {
  Vec3<T> position;
  Vec3<T> velocity;
  T mass;
};

// A particle as files and diagnostics see it.
using Body = BasicBody<double>;

// The internal units, expressed in the user's. They keep SI and cgs values, and positions far from the origin,
// within float32's range and precision. The scales are powers of two, so that scaling is exact.
struct Units {
  Vec3d origin{};
  double length = 1;
  double time = 1;
  double mass = 1;
  Vec3d velocity{};  // of the origin: a system that moves fast as a whole is computed in its rest frame

  // The origin moves, so positions must be converted with the units at their own internal time.
  [[nodiscard]] Units at(double internal_time) const {
    return {origin + velocity * (internal_time * time), length, time, mass, velocity};
  }

  [[nodiscard]] Body to_internal(const Body& body) const {
    return {(body.position - origin) * (1 / length), (body.velocity - velocity) * (time / length),
            body.mass / mass};
  }
  [[nodiscard]] MOTES_HD Body to_user(const Body& body) const {
    return {body.position * length + origin, body.velocity * (length / time) + velocity, body.mass * mass};
  }
};

// Conserved quantities, summed in float64.
class Totals {
 public:
  MOTES_HD void add(const Body& body) {
    mass_ += body.mass;
    moment_ += body.position * body.mass;
    momentum_ += body.velocity * body.mass;
    angular_momentum_ += cross(body.position, body.velocity) * body.mass;
    kinetic_energy_ += 0.5 * body.mass * dot(body.velocity, body.velocity);
  }
  void add(std::span<const Body> bodies);
  void add(const Totals& more) {
    mass_ += more.mass_;
    moment_ += more.moment_;
    momentum_ += more.momentum_;
    angular_momentum_ += more.angular_momentum_;
    kinetic_energy_ += more.kinetic_energy_;
  }

  [[nodiscard]] double mass() const { return mass_; }
  [[nodiscard]] Vec3d centre_of_mass() const { return moment_ * (mass_ > 0 ? 1 / mass_ : 0); }
  [[nodiscard]] Vec3d momentum() const { return momentum_; }
  [[nodiscard]] Vec3d angular_momentum() const { return angular_momentum_; }  // about the origin
  [[nodiscard]] Vec3d mean_velocity() const { return momentum_ * (mass_ > 0 ? 1 / mass_ : 0); }
  [[nodiscard]] double kinetic_energy() const { return kinetic_energy_; }
  [[nodiscard]] bool finite() const {
    return std::isfinite(moment_.x + moment_.y + moment_.z + kinetic_energy_);
  }

 private:
  double mass_ = 0;
  Vec3d moment_{};
  Vec3d momentum_{};
  Vec3d angular_momentum_{};
  double kinetic_energy_ = 0;
};

}  // namespace motes
