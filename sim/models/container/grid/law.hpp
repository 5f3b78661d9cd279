#pragma once

#include <atomic>

#include "sim/base/random.hpp"
#include "sim/models/container/grid/barrier.hpp"
#include "sim/models/container/grid/params.hpp"

// A model supplies one or two passes over the neighbours. A pass has:
//   cost       a PassCost
//   gives      a Result: where its result is stored
//   is_first   whether it must search for the neighbours
//   has_few_neighbours  whether a particle has about a dozen or fewer
//   pair       what a neighbour within reach adds to a particle's sum. A particle is also paired with itself
//   finalize   the result, from that sum and the walls. A pressure is returned in x
//   finalize_without_walls  the same where no wall is within reach, for any number type
//   density    in the last pass: the shade for colouring by density, from the particle and its neighbour count
namespace motes::grid {

enum class Result : std::uint8_t { pressure, acceleration };

// N is float, double, a SIMD vector or a traced number.
template <class N>
struct Particle {
  Vec3<N> position;
  N size;  // see sizes_of
  Vec3<N> velocity;
  N pressure;  // from an earlier pass

  [[nodiscard]] MOTES_HD N radius() const { return size; }  // of a grain
  [[nodiscard]] MOTES_HD N mass() const { return size; }    // of a water particle
};

// What the passes give for each particle, in sorted order.
template <class T>
struct Results {
  Vec3Array<T> acceleration;
  std::uint8_t* densities;
};

// One particle's sum over the neighbours that it is shown.
template <class Pass, class T>
struct PairSum {
  const Pass& pass;
  Particle<T> self;
  Vec3<T> sum{0, 0, 0};
  std::uint32_t neighbours = 0;

  MOTES_HD void visit(std::uint32_t /*index*/, const Particle<T>& other) {
    const Vec3<T> apart = self.position - other.position;
    sum += pass.pair(self, other, apart, dot(apart, apart));
    ++neighbours;
  }
};

// Far beyond any camera's far plane.
MOTES_HD ParticleVertex hidden_vertex() {
  return {0, 0, -1e18F, 0};
}

template <class T>
MOTES_HD T colour_of(const Params<T>& params, const Particle<T>& particle, UintOf<T> id, UintOf<T> foam) {
  // By index, the colour sweeps back and forth through the palette, `typical` times in all.
  const T layer = T(id) * reciprocal(T(params.count)) * params.typical / 2;
  const T shade = either(
      params.colouring == Colouring::index, [&] { return 1 - abs(1 - 2 * (layer - truncate(layer))); },
      [&] { return shade_of(dot(particle.velocity, particle.velocity), params.typical * params.typical); });
  const auto of_grain = [&] {
    return pack_colour(lesser(particle.radius() * reciprocal(params.radius), T(1)), shade);
  };
  // Clear water takes the first half of the palette, and foam reaches its end. Spray is smaller.
  const auto of_water = [&] {
    const T white = T(foam & Foam<T>::full) * T(1.0 / Foam<T>::full);
    return pack_colour(select((foam & Foam<T>::spray_bit) != 0, T(0.45), T(1)),
                       T(0.5) * select(white > 0, 1 + white, shade));
  };
  return either(params.radius > 0, of_grain, of_water);
}

template <class T>
MOTES_HD ParticleVertex vertex_of(const Params<T>& params, const Particle<T>& particle, std::uint32_t id) {
  if (params.cells.is_waiting(particle.position)) return hidden_vertex();
  return make_vertex(particle.position, colour_of(params, particle, id, params.foam.of(id)));
}

template <class T>
MOTES_HD ParticleVertex vertex_of(const Params<T>& params, const Particles<T>& particles, std::int64_t i) {
  return vertex_of(params, {particles.position.get(i), sizes_of(particles)[i], particles.velocity.get(i), 0},
                   particles.id[i]);
}

// The groups are seven horizontal layers of the initial fill.
struct Shades {
  const std::uint32_t* ids;
  const std::uint8_t* densities;
  std::int64_t count;

  [[nodiscard]] MOTES_HD float shade(Colouring colouring, std::int64_t i) const {
    if (colouring == Colouring::density) return static_cast<float>(densities[i]) / 255;
    return category_shade(std::uint64_t{ids[i]} * category_count / static_cast<std::uint64_t>(count));
  }
};

template <class T>
MOTES_HD MemberOf<T, std::uint8_t> to_byte(T shade) {
  return static_cast<MemberOf<T, std::uint8_t>>(lesser(shade, T(1)) * 255);
}

MOTES_HD void count_atomically(std::uint64_t& counter) {
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long*>(&counter), 1ULL);
#else
  std::atomic_ref(counter).fetch_add(1, std::memory_order_relaxed);
#endif
}

// Symplectic Euler (kick, then drift). It calls `note_limit()` if the speed limit slows the particle, and
// returns the square of its speed before that.
template <bool Shapes, class T, class NoteLimit>
MOTES_HD T kick_and_drift(const Params<T>& params, Particle<T>& particle, UintOf<T> id,
                          const Vec3<T>& acceleration, const NoteLimit& note_limit) {
  Vec3<T> velocity = particle.velocity + (acceleration + params.gravity) * params.dt;
  const T speed_squared = dot(velocity, velocity);
  when(speed_squared > params.speed_limit * params.speed_limit, [&] {
    velocity = velocity * (params.speed_limit * inverse_sqrt(speed_squared));
    note_limit();
  });

  // The margin differs per particle, or two that are driven into a corner would coincide.
  const T margin =
      params.spacing * (T(0.05) + T(0.05 * 0x1p-24) * T(static_cast<IntOf<T>>(id * 0x9E3779B9U >> 8U)));
  const Motion<T> moved = drift<Shapes, T>(params.walls, {particle.position, velocity}, margin, params.dt);
  particle.position = moved.position;
  particle.velocity = moved.velocity;
  return speed_squared;
}

// Stores the particle at index i of the state, and returns its position.
template <bool Shapes = true, class T>
MOTES_HD Vec3<T> integrate(const Params<T>& params, Particle<T> particle, std::uint32_t id,
                           const Vec3<T>& acceleration, const Particles<T>& particles, std::int64_t i,
                           ParticleVertex* vertex) {
  if (params.cells.is_waiting(particle.position)) {
    store_particle(particles, i, particle.position, {0, 0, 0}, particle.size);
    particles.id[i] = id;
    if (vertex != nullptr) *vertex = hidden_vertex();
    return particle.position;
  }
  const T speed_squared = kick_and_drift<Shapes>(params, particle, id, acceleration,
                                                 [&] { count_atomically(*params.speed_limit_uses); });
  store_particle(particles, i, particle.position, particle.velocity, particle.size);
  particles.id[i] = id;
  if (params.foam.levels != nullptr && (params.foam.fade > 0 || vertex != nullptr))
    params.foam.update(id, -particle.pressure, speed_squared);
  if (vertex != nullptr) *vertex = vertex_of(params, particle, id);
  return particle.position;
}

// The bodies of the per-particle loops. `Sorted` is a processor's view of the particles sorted by cell.
template <class T, class Sorted, bool Shapes = true>
struct Integrator {
  Params<T> params;
  Sorted sorted;
  Vec3Array<T> acceleration;
  Particles<T> particles;

  MOTES_HD void operator()(std::int64_t i, ParticleVertex* vertex) const {
    const auto own = static_cast<std::uint32_t>(i);
    integrate<Shapes>(params, sorted.particle(own), sorted.ids[own], acceleration.get(i), particles, i, vertex);
  }

  static constexpr int gpu_registers = Shapes ? 64 : 40;
  // See Walls::visit.
  [[nodiscard]] Integrator<T, Sorted, false> without_shapes() const {
    return {params, sorted, acceleration, particles};
  }
};

template <class T>
struct Packer {
  Params<T> params;
  Particles<T> particles;

  MOTES_HD void operator()(std::int64_t i, ParticleVertex* vertex) const {
    *vertex = vertex_of(params, particles, i);
  }
};

}  // namespace motes::grid
