#pragma once

#include "sim/models/container/grid/law.hpp"
#include "sim/models/container/rigid/memory.hpp"

// The forces between particles and free solids. They have passes of their own, so the other kernels need not
// know of free solids. One pass sums each body's load, and after the bodies' step another pushes the particles.
//
// A light body among many stiff contacts would be unstable if they were explicit. So a share of each touching
// particle's mass takes part in the body's change of velocity, which is a linearised backward Euler step. That
// particle receives the same change, so momentum and angular momentum are exchanged exactly.
namespace motes::rigid {

// What one solid does to one particle.
template <class T>
struct Push {
  Vec3<T> acceleration;
  Vec3<T> torque;  // per unit of the particle's mass
  T share;         // dt times the contact's damping rate, plus dt squared times its stiffness per unit mass
};

// `Law` has `mass(particle)` and `push(params, particle, index, gap, spin, applies)`. If it `has_pressure`, it
// also has `cover(gap)`, the density that a solid adds, and `pressure_with(particle, cover)`.
template <class T, class Law, class AnyMemory = Memory<T>>
struct Coupling {
  using Int = IntOf<T>;

  Law law;
  AnyMemory memory;
  Int count;        // of bodies
  Int first_state;  // see States
  T unit_mass;      // of the sums: about a particle's
  bool applies;     // otherwise it sums

  // Returns the acceleration if it applies. If it sums, it updates the particle's pressure.
  MOTES_HD Vec3<T> couple(const grid::Params<T>& params, grid::Particle<T>& self, UintOf<T> i) const {
    Vec3<T> acceleration{0, 0, 0};
    // The pressure depends on all the solids in reach, and so takes a round of its own.
    const Int first_round = Law::has_pressure && !applies ? 0 : 1;
    T cover = 0;
    Int round = first_round;
    repeat_while([&] { return round < 2; },
                 [&] {
                   for_range(0, count, [&](const Int& body) {
                     visit(params, self, i, body, round == 0, cover, acceleration);
                   });
                   if constexpr (Law::has_pressure)
                     when(round == 0 && cover > 0, [&] { self.pressure = law.pressure_with(self, cover); });
                   round = select(cover > 0, round + 1, Int(2));
                 });
    return acceleration;
  }

 private:
  MOTES_HD void visit(const grid::Params<T>& params, const grid::Particle<T>& self, UintOf<T> i, Int body,
                      BoolOf<T> only_covers, T& cover, Vec3<T>& acceleration) const {
    const T reach = params.walls.reach;
    const Vec3<T> arm = self.position - memory.get(States(), first_state + body).motion.position;
    const T radius = memory.get(Constants(), body).radius;
    when(dot(arm, arm) < (radius + reach) * (radius + reach), [&] {
      const RigidConstants<T> constants = memory.get(Constants(), body);
      const BodyState<T> state = memory.get(States(), first_state + body);
      for_range(
          static_cast<Int>(constants.first_slot), static_cast<Int>(constants.end_slot), [&](const Int& slot) {
            Gap<T> gap = gap_to_part<T>(params.walls.solids[slot], constants.centre, state.motion,
                                        self.position, reach, reach);
            gap.wall = slot;
            if constexpr (Law::has_pressure) when(only_covers, [&] { cover += law.cover(gap); });
            when(!only_covers && gap.distance < reach, [&] {
              const Push<T> push =
                  with_barrier(params, self, gap, law.push(params, self, i, gap, state.motion.spin, applies));
              if (applies) {
                acceleration += push.acceleration +
                                (state.kick.velocity + cross(state.kick.spin, arm)) * (push.share / params.dt);
              } else {
                when(push.share > 0, [&] { add_load(params, self, i, body, arm, radius, push); });
              }
            });
          });
    });
  }

  // Slows a particle that is about to enter the solid, and moves out one that has.
  static MOTES_HD Push<T> with_barrier(const grid::Params<T>& params, const grid::Particle<T>& self,
                                       const Gap<T>& gap, Push<T> push) {
    const T least_speed =
        lesser((T(0.2) * params.spacing - gap.distance) / params.dt, T(0.1) * params.speed_limit);
    const T lacking =
        least_speed - dot(self.velocity + push.acceleration * params.dt - gap.wall_velocity, gap.normal);
    when(lacking > 0, [&] {
      push.acceleration += gap.normal * (T(0.5) * lacking / params.dt);
      push.share += T(0.5);
    });
    push.share = lesser(push.share, T(1));
    return push;
  }

  // In units of `unit_mass`, the speed limit and the body's radius.
  MOTES_HD void add_load(const grid::Params<T>& params, const grid::Particle<T>& self, UintOf<T> i, Int body,
                         const Vec3<T>& arm, T radius, const Push<T>& push) const {
    const T mass = law.mass(self) / unit_mass;
    const T factor = -mass * params.dt / params.speed_limit;
    const Vec3<T> r = arm * (1 / radius);
    const Tensor<T> inertia = Tensor<T>::of_point(r) * (mass * push.share);
    const Int first = (body * sum_copies + static_cast<Int>(i % sum_copies)) * numbers_in<Load>;
    const auto add = [&](int k, const Vec3<T>& value) {
      memory.add_to_sum(first + k, value.x);
      memory.add_to_sum(first + k + 1, value.y);
      memory.add_to_sum(first + k + 2, value.z);
    };
    add(0, push.acceleration * factor);
    add(3, (cross(r, push.acceleration) + push.torque * (1 / radius)) * factor);
    memory.add_to_sum(first + 6, mass * push.share);
    add(7, r * (mass * push.share));
    add(10, inertia.diagonal);
    add(13, inertia.off);
  }
};

// The body of the loop over the sorted particles.
template <class T, class Sorted, class Law>
struct Coupler {
  grid::Params<T> params;
  Sorted sorted;
  Coupling<T, Law> coupling;
  Vec3Array<T> accelerations;

  MOTES_HD void operator()(std::int64_t i, ParticleVertex* /*vertex*/) const {
    const auto own = static_cast<std::uint32_t>(i);
    if (is_near(own))
      couple(own, [&](const Vec3<T>& more) { accelerations.set(own, accelerations.get(own) + more); });
  }

  // Whether it is within reach of a body's bounding sphere, and of the bounding box of one of its solids.
  [[nodiscard]] MOTES_HD bool is_near(std::uint32_t own) const {
    const Vec3<T> position = sorted.particle(own).position;
    const T reach = params.walls.reach;
    for (int body = 0; body < coupling.count; ++body) {
      const Vec3<T> arm = position - coupling.memory.get(States(), coupling.first_state + body).motion.position;
      const T radius = coupling.memory.get(Constants(), body).radius + reach;
      if (!(dot(arm, arm) < radius * radius)) continue;
      const RigidConstants<T> constants = coupling.memory.get(Constants(), body);
      const Vec3<T> local =
          constants.centre +
          coupling.memory.get(States(), coupling.first_state + body).motion.rotation.undo(arm);
      for (auto slot = static_cast<int>(constants.first_slot); slot < static_cast<int>(constants.end_slot);
           ++slot) {
        const Solid<T>& solid = params.walls.solids[slot];
        if (largest_of(beyond_faces(local - solid.centre, solid.bounds)) < reach)
          return !params.cells.is_waiting(position);
      }
    }
    return false;
  }

  template <class Accelerate>
  MOTES_HD void couple(std::uint32_t own, const Accelerate& accelerate) const {
    grid::Particle<T> self = sorted.particle(own);
    const Vec3<T> more = coupling.couple(params, self, own);
    if (coupling.applies) {
      accelerate(more);
    } else if constexpr (Law::has_pressure) {
      sorted.set_pressure(own, self.pressure);
    }
  }
};

}  // namespace motes::rigid
