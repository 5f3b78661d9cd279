#pragma once

#include "sim/models/field/law.hpp"
#include "sim/models/field/ring.hpp"
#include "sim/models/field/star_formation.hpp"

// Where particles come from. A birth depends only on the seed, the index and the time, never on the count.
namespace motes::field {

template <class T>
MOTES_HD Random random_at_birth(const Params<T>& params, std::int64_t i, const Life& life) {
  return {params.seed, params.forms_stars ? first_sibling(i) : static_cast<std::uint64_t>(i), life.number()};
}

// Particle i as its source emits it for its current life. A jet's particles are then advanced to their
// age, in `substeps` steps; the other shapes are in a steady state, and need no advancing.
template <class T>
MOTES_HD BasicBody<T> newborn(const Params<T>& params, std::int64_t i, int substeps) {
  const Life life = life_of(params, i);
  Random random = random_at_birth(params, i, life);
  const Source<T>& source = params.sources.pick(random);
  BasicBody<T> body{};
  if (params.forms_stars || source.shape == Shape::ring) {
    body = params.forms_stars ? galaxy_member(params, source, i, life, random)
                              : ring_member(params, source, random);
    body = {body.position + source.centre, body.velocity + source.velocity, 1};
  } else {
    body = emit(source, random);
  }
  if (source.shape == Shape::jet) {
    const T dt = life.age<ScalarLanes<T>>() * params.lifetime / T(substeps);
    const Timestep<T> step{dt, std::exp(-params.drag * dt), 0, {}};
    for (int k = 0; k < substeps; ++k) advance(params, step, body.position, body.velocity);
  }
  return body;
}

// The steps that lead up to the present, so that a new particle can be emitted when it would have been, and
// follow the orbit that it would have had. The first is an instant: particles older than it are emitted then.
template <class T>
struct History {
  const Params<T>* steps;
  int count;

  // A jet's particles that are older than the first step have far to go.
  static MOTES_HD int jet_substeps(int birth) { return birth == 0 ? 24 : 1; }

  // The step at whose end particle i is emitted.
  [[nodiscard]] MOTES_HD int birth_of(std::int64_t i) const {
    const std::uint32_t current = life_of(steps[count - 1], i).number();
    int low = 0;
    for (int high = count - 1; low < high;) {
      const int middle = (low + high) / 2;
      if (life_of(steps[middle], i).number() == current) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
};

}  // namespace motes::field
