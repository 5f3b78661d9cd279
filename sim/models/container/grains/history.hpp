#pragma once

#include "sim/models/container/grains/contact_history.hpp"
#include "sim/models/container/grains/law.hpp"
#include "sim/models/container/grains/record_access.hpp"
#include "sim/models/container/rigid/coupling.hpp"

// Contacts with history, after Cundall and Strack (1979), with the rolling resistance of Luding (2008). The
// normal force is that of `Contacts`. Sliding and rolling each stretch a damped spring, which slips at
// Coulomb's limit.
namespace motes::grains {

// The other body of a contact, as one grain sees it. Here and in the law, N is T or a SIMD vector of T.
template <class N>
struct Touch {
  N overlap;
  Vec3<N> normal;    // away from the other body
  Vec3<N> velocity;  // of the grain's centre, relative to the other body's surface
  Vec3<N> spin;      // relative to the other body's
  N reduced_radius;
  N share;  // the reduced mass over the grain's own
};

template <class N>
MOTES_HD Touch<N> touch_between(const Particle<N>& self, const Vec3<N>& spin, const Particle<N>& other,
                                const Vec3<N>& other_spin) {
  const Vec3<N> apart = self.position - other.position;
  const N squared = dot(apart, apart);
  const N inverse = inverse_sqrt(squared + N(1e-30));
  const Vec3<N> normal = apart * inverse;
  const N own_mass = self.radius() * self.radius() * self.radius();
  const N other_mass = other.radius() * other.radius() * other.radius();
  const N radii = self.radius() + other.radius();
  return {radii - squared * inverse,
          normal,
          self.velocity - other.velocity - cross(other_spin, normal) * other.radius(),
          spin - other_spin,
          self.radius() * other.radius() * quick_reciprocal(radii),
          other_mass * quick_reciprocal(own_mass + other_mass)};
}

// Per unit of the grain's mass.
template <class N>
struct Friction {
  Vec3<N> acceleration;
  Vec3<N> torque;
};

template <class T>
struct HistoryLaw {
  // With this share of the normal stiffness and damping, a sphere's contact rings equally fast in all
  // directions.
  static constexpr double tangential_share = 2.0 / 7;

  Contacts<T> normal;
  T rolling;

  // Advances a contact's two springs by one step. `pressing` is its normal force, and `spin` the grain's.
  template <class N>
  [[nodiscard]] MOTES_HD Friction<N> friction(const Touch<N>& touch, N pressing, N radius, const Vec3<N>& spin,
                                              Vec3<N>& sliding_spring, Vec3<N>& rolling_spring) const {
    const Vec3<N> sliding =
        touch.velocity - touch.normal * dot(touch.velocity, touch.normal) - cross(spin, touch.normal) * radius;
    const Vec3<N> force = resist(sliding_spring, touch.normal, sliding, N(normal.coulomb) * pressing);
    const Vec3<N> resistance =
        resist(rolling_spring, touch.normal, cross(touch.spin, touch.normal) * touch.reduced_radius,
               N(rolling) * pressing);
    return {force * touch.share,
            cross(touch.normal, resistance * touch.reduced_radius - force * radius) * touch.share};
  }

  // Advances a spring by one step, and returns its force. `spring` is first turned into the tangent plane.
  template <class N>
  [[nodiscard]] MOTES_HD Vec3<N> resist(Vec3<N>& spring, const Vec3<N>& direction, const Vec3<N>& velocity,
                                        N limit) const {
    const T stiffness = T(tangential_share) * normal.spring;
    const N before = dot(spring, spring);
    spring = spring - direction * dot(spring, direction);
    spring = spring * quick_sqrt(before * quick_reciprocal(length_squared_plus(spring, N(1e-30)))) +
             velocity * N(normal.dt);
    const Vec3<N> force =
        spring * N(-stiffness) - velocity * N(T(tangential_share) * normal.dashpot * normal.dt);
    // A slipping spring keeps only the stretch that the limit allows.
    const N squared = dot(force, force);
    const auto slips = limit * limit < squared;
    const Vec3<N> limited = force * select(slips, limit * inverse_sqrt(squared + N(1e-30)), N(1));
    spring = select_each(slips, limited * N(-reciprocal(stiffness)), spring);
    return limited;
  }
};

// Sums one grain's contacts. Each of two touching grains keeps its own copy of their springs, so no thread
// writes another's record.
template <class T>
class ContactSum {
 public:
  using History = ContactHistory<T>;
  using Record = MemberOf<T, History&>;
  using Int = IntOf<T>;
  using Uint = UintOf<T>;

  // With `stores` false, the record is only read.
  MOTES_HD ContactSum(const HistoryLaw<T>& law, const Particle<T>& self, const Vec3<T>& spin, Record history,
                      bool stores)
      : law_(law), self_(self), history_(history), spin_(spin), stores_(stores) {
    load_partners(history, partners_);
    for (int k = 0; k < History::slots; ++k) occupied_ |= select(partners_[k] != 0, Uint(1U << k), Uint(0));
  }

  MOTES_HD void add_grain(const Particle<T>& other, Uint id, const Vec3<T>& other_spin) {
    add(id + 1, touch_between(self_, spin_, other, other_spin));
  }

  MOTES_HD void add_wall(const Gap<T>& gap) {
    add_solid(gap, History::first_wall + static_cast<Uint>(gap.wall), spin_);
  }

  MOTES_HD void add_solid(const Gap<T>& gap, Uint partner, const Vec3<T>& relative_spin) {
    when(gap.distance < 2 * self_.radius(), [&] {
      add(partner, {self_.radius() - gap.distance, gap.normal, self_.velocity - gap.wall_velocity,
                    relative_spin, self_.radius(), 1});
    });
  }

  // Stores `spin` as the torque has changed it. Forgets the ended contacts with partners from `first` up to
  // `end`.
  MOTES_HD void store(const Vec3<T>& spin, Uint first, Uint end) const {
    history_.spin = turned(spin);
    for (int k = 0; k < History::slots; ++k)
      when((touching_ & 1U << k) == 0 && partners_[k] - first < end - first, [&] { history_.partners[k] = 0; });
  }

  [[nodiscard]] MOTES_HD Vec3<T> turned(const Vec3<T>& spin) const {
    const T per_inertia = T(2.5) * reciprocal(self_.radius() * self_.radius());
    return spin + torque_ * (per_inertia * law_.normal.dt);
  }

  [[nodiscard]] MOTES_HD const Vec3<T>& spin() const { return spin_; }
  [[nodiscard]] MOTES_HD const Vec3<T>& acceleration() const { return acceleration_; }
  [[nodiscard]] MOTES_HD const Vec3<T>& torque() const { return torque_; }

  // The SIMD loop evaluates the law itself, for many grains at once, and needs only the following.
  MOTES_HD void accumulate(const Vec3<T>& acceleration, const Vec3<T>& torque) {
    acceleration_ += acceleration;
    torque_ += torque;
  }

  // Negative for a new contact.
  [[nodiscard]] MOTES_HD Int slot_of(Uint partner) const {
    Int slot = -1;
    for (int k = 0; k < History::slots; ++k) slot = select(partners_[k] == partner, Int(k), slot);
    return slot;
  }

  [[nodiscard]] MOTES_HD typename History::Springs springs_in(Int slot) const {
    typename History::Springs springs{};
    when(slot >= 0, [&] { springs = load_springs(history_.springs[slot]); });
    return springs;
  }

  MOTES_HD void remember(Int slot, Uint partner, const typename History::Springs& springs) {
    const auto bit = [&] { return 1U << static_cast<Uint>(slot); };
    when(slot < 0, [&] {
      slot = 0;
      repeat_while([&] { return (occupied_ & bit()) != 0; }, [&] { ++slot; });
      when(slot < History::slots, [&] {
        occupied_ |= bit();
        history_.partners[slot] = partner;
      });
    });
    when(slot < History::slots, [&] {
      touching_ |= bit();
      store_springs(history_.springs[slot], springs);
    });
  }

 private:
  MOTES_HD void add(Uint partner, const Touch<T>& touch) {
    const T along = law_.normal.normal_force(touch.overlap, dot(touch.velocity, touch.normal));
    acceleration_ += touch.normal * (along * touch.share);
    when(touch.overlap > 0, [&] {
      const Int slot = slot_of(partner);
      typename History::Springs springs = springs_in(slot);
      const Friction<T> friction =
          law_.friction(touch, positive_part(along), self_.radius(), spin_, springs.sliding, springs.rolling);
      accumulate(friction.acceleration, friction.torque);
      if (stores_) remember(slot, partner, springs);
    });
  }

  const HistoryLaw<T>& law_;
  const Particle<T>& self_;
  Record history_;
  Vec3<T> spin_;
  bool stores_;
  Uint partners_[History::slots];  // at the start of the step
  Uint occupied_ = 0;              // a bit per slot
  Uint touching_ = 0;
  Vec3<T> acceleration_{0, 0, 0};
  Vec3<T> torque_{0, 0, 0};  // per unit of the grain's mass
};

template <class T, class Sorted, class Spins>
struct ContactVisitor {
  const Sorted& sorted;
  const Spins& spins;
  UintOf<T> own;
  ContactSum<T>& sum;
  UintOf<T> count;

  MOTES_HD void visit(UintOf<T> j, const Particle<T>& other) {
    ++count;
    when(j != own, [&] { sum.add_grain(other, sorted.ids[j], spins.get(j)); });
  }
};

template <class T>
struct SummedContacts {
  Vec3<T> acceleration;
  UintOf<T> neighbours;
  Vec3<T> spin;  // as it is now in the record
};

// Updates the record of the grain `self`, which is at `own` in the sorted copy. `spins` are in that order too.
template <bool Shapes, class T, class Sorted, class Spins>
MOTES_HD SummedContacts<T> sum_contacts(const grid::Params<T>& params, const HistoryLaw<T>& law,
                                        const Sorted& sorted, const Spins& spins, UintOf<T> own,
                                        const Particle<T>& self, typename ContactSum<T>::Record history) {
  ContactSum<T> sum(law, self, spins.get(own), history, true);
  ContactVisitor<T, Sorted, Spins> neighbours{sorted, spins, own, sum, 0};
  const BoolOf<T> waiting = params.cells.is_waiting(self.position);
  when(!waiting, [&] {
    sorted.for_neighbours(params.cells, self.position, neighbours);
    params.walls.template visit<Shapes>(self.position, sum);
  });
  sum.store(sum.spin(), 1, ContactHistory<T>::first_free_solid);
  when(waiting, [&] { history.spin = Vec3<T>{0, 0, 0}; });
  return {sum.acceleration(), neighbours.count, select_each(waiting, Vec3<T>{0, 0, 0}, sum.turned(sum.spin()))};
}

// For grid::GaugeReader, with either contact law.
template <class T>
struct GaugeLaw {
  HistoryLaw<T> law;
  MemberOf<T, ContactHistory<T>*> contacts;  // null for viscous contacts

  static MOTES_HD T mass(const Particle<T>& self) {
    return T(unit_ball_volume) * self.radius() * self.radius() * self.radius();
  }
  static MOTES_HD T pressure_at(const grid::Params<T>& /*params*/, const Particle<T>& /*self*/,
                                const Vec3<T>& /*offset*/) {
    return 0;
  }

  template <class Report>
  struct EachWall {
    const GaugeLaw& gauge;
    const Particle<T>& self;
    UintOf<T> id;
    const Report& report;

    MOTES_HD void add_wall(const Gap<T>& gap) const {
      if (gauge.contacts == nullptr) {
        typename Contacts<T>::WallContacts alone{gauge.law.normal, self, {0, 0, 0}};
        alone.add_wall(gap);
        report(gap.wall, alone.sum);
      } else {
        ContactSum<T> alone(gauge.law, self, gauge.contacts[id].spin, gauge.contacts[id], false);
        alone.add_wall(gap);
        report(gap.wall, alone.acceleration());
      }
    }
  };

  template <class Report>
  MOTES_HD void wall_forces(const grid::Params<T>& params, const Particle<T>& self, UintOf<T> id,
                            const Report& report) const {
    EachWall<Report> each{*this, self, id, report};
    params.walls.visit(self.position, each);
  }
};

// For rigid::Coupling, with either contact law.
template <class T, class Spins = Vec3Array<T>>
struct CouplingLaw {
  static constexpr bool has_pressure = false;

  HistoryLaw<T> law;
  MemberOf<T, ContactHistory<T>*> contacts;  // null for viscous contacts
  MemberOf<T, const UintOf<T>*> ids;
  Spins spins;  // for the pass that applies, by which time the other contacts have changed the records' spins

  static MOTES_HD T mass(const Particle<T>& self) { return GaugeLaw<T>::mass(self); }

  [[nodiscard]] MOTES_HD rigid::Push<T> push(const grid::Params<T>& /*params*/, const Particle<T>& self,
                                             UintOf<T> index, const Gap<T>& gap, const Vec3<T>& solid_spin,
                                             bool applies) const {
    const Contacts<T>& normal = law.normal;
    rigid::Push<T> push{{0, 0, 0}, {0, 0, 0}, 0};
    if (contacts == nullptr) {
      typename Contacts<T>::WallContacts alone{normal, self, {0, 0, 0}};
      alone.add_wall(gap);
      push.acceleration = alone.sum;
    } else {
      const UintOf<T> partner = ContactHistory<T>::first_free_solid + static_cast<UintOf<T>>(gap.wall);
      const Vec3<T> stored = contacts[ids[index]].spin;
      ContactSum<T> alone(law, self, applies ? spins.get(index) : stored, contacts[ids[index]], applies);
      alone.add_solid(gap, partner, alone.spin() - solid_spin);
      if (applies) alone.store(stored, partner, partner + 1);
      push = {alone.acceleration(), alone.torque(), 0};
    }
    when(dot(push.acceleration, push.acceleration) > 0,
         [&] { push.share = (normal.spring + normal.dashpot) * normal.dt * normal.dt; });
    return push;
  }
};

}  // namespace motes::grains
