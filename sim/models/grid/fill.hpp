#pragma once

#include <vector>

#include "sim/base/random.hpp"
#include "sim/core/scene.hpp"
#include "sim/core/state.hpp"

// Exactly the wanted number of particles on a lattice, layer by layer from the bottom of the fill, around the
// solids.
namespace motes::grid {

// What the particles need of their lattice.
enum class Packing : std::uint8_t {
  apart,  // no two nearer than the spacing
  even    // each with the spacing's cube to itself
};

double spacing_for(const Container& container, std::int64_t count, Packing packing);

// Consecutive sites along x, the first of which is number `first_site`.
struct SiteRun {
  std::int64_t first_site;
  Vec3<int> start;
};

struct Lattice {
  Vec3d origin{};
  Vec3d pitch{};
  std::int64_t full_layers_end = 0;  // the particles from here on are spread over the top layer's sites
  std::int64_t top_sites = 0;
  std::int64_t count = 0;

  std::uint64_t seed = 0;
  double jitter = 0;
  double size = 0;    // the largest radius, or the mass
  double spread = 0;  // of the sizes, to either side of their mean
  double surface = 0;
  double squeeze = 0;  // the strain at unit depth below the surface

  // From the origin to a site.
  [[nodiscard]] MOTES_HD Vec3d offset_of(const Vec3d& index) const {
    const double height = (index.z + 0.5) * pitch.z;
    return {(index.x + 0.5) * pitch.x, (index.y + 0.5) * pitch.y,
            height - squeeze * height * (surface - height / 2)};
  }
};

struct Fill {
  Lattice lattice;
  std::vector<SiteRun> runs;
};

// Sets the lattice's geometry. Throws InputError if the container cannot hold that many.
Fill plan_fill(const SimulationConfig& config, double spacing, Packing packing, double squeeze = 0);

template <class T>
MOTES_HD void generate(const Lattice& lattice, const SiteRun* runs, std::int64_t run_count,
                       const Particles<T>& particles, std::int64_t i) {
  const std::int64_t above = i - lattice.full_layers_end;
  const std::int64_t site = above < 0
                                ? i
                                : lattice.full_layers_end + (2 * above + 1) * lattice.top_sites /
                                                                (2 * (lattice.count - lattice.full_layers_end));
  std::int64_t run = 0;
  for (std::int64_t beyond = run_count; beyond - run > 1;) {
    const std::int64_t middle = (run + beyond) / 2;
    (runs[middle].first_site <= site ? run : beyond) = middle;
  }
  const Vec3d index =
      cast<double>(runs[run].start) + Vec3d{static_cast<double>(site - runs[run].first_site), 0, 0};

  Random random(lattice.seed, static_cast<std::uint64_t>(i), 0);
  const double size = lattice.size * (1 + lattice.spread * random.between(-1.0, 1.0)) / (1 + lattice.spread);
  const Vec3d position =
      lattice.origin + lattice.offset_of(index) + random.bell3<double>() * (lattice.jitter / 3);
  particles.set(i, {cast<T>(position), {0, 0, 0}, T(size)});
  particles.id[i] = static_cast<std::uint32_t>(i);
}

}  // namespace motes::grid
