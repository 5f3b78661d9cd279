#include "sim/models/grid/fill.hpp"

#include <algorithm>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace motes::grid {
namespace {

// Across the fill, and up to the container's lid.
Vec3d room_of(const Container& container) {
  return Vec3d{container.fill_high.x, container.fill_high.y, container.high.z} - container.fill_low;
}

double sites_along(double side, double spacing, Packing packing) {
  return std::max(std::floor(side / spacing + (packing == Packing::even ? 0.5 : 1e-9)), 1.0);
}

}  // namespace

double spacing_for(const Container& container, std::int64_t count, Packing packing) {
  if (container.spacing > 0) return container.spacing;
  const Vec3d sides = container.high - container.low;
  const Vec3d room = room_of(container);
  // A few particles do not grow to fill the space: they would not fit between the walls.
  double largest = std::min({sides.x, sides.y, sides.z}) / 5;
  for (const MovingSolid& solid : container.solids) {
    if (solid.at_rest.form == Form::hourglass) largest = std::min(largest, 0.75 * solid.at_rest.neck);
  }
  double spacing = std::min(std::cbrt(container.fill_volume / static_cast<double>(count)), largest);
  while (packing == Packing::apart) {
    const Vec3d sites{sites_along(room.x, spacing, packing), sites_along(room.y, spacing, packing),
                      sites_along(room.z, spacing, packing)};
    if (sites.x * sites.y * sites.z >= static_cast<double>(count)) break;
    spacing = std::max({room.x / (sites.x + 1), room.y / (sites.y + 1), room.z / (sites.z + 1)});
  }
  return spacing;
}

Fill plan_fill(const SimulationConfig& config, double spacing, Packing packing, double squeeze) {
  const Container& container = config.scene->physics.container.value();
  const Vec3d room = room_of(container);
  const double columns = sites_along(room.x, spacing, packing);
  const double rows = sites_along(room.y, spacing, packing);
  Fill fill{{.origin = container.fill_low,
             .pitch = {room.x / columns, room.y / rows, spacing},
             .count = config.count,
             .seed = config.seed},
            {}};
  Lattice& lattice = fill.lattice;
  if (packing == Packing::even) lattice.pitch.z *= spacing * spacing / (lattice.pitch.x * lattice.pitch.y);
  const Vec3d pitch = lattice.pitch;
  const double filled = static_cast<double>(config.count) * spacing * spacing * spacing / container.fill_volume;
  lattice.surface = std::min(filled, 1.0) * (container.fill_high.z - container.fill_low.z);
  lattice.squeeze = squeeze;
  const double clearance = spacing * (packing == Packing::even ? 0.4 : 0.5);

  std::int64_t sites = 0;
  for (int z = 0; sites < config.count; ++z) {
    if ((z + 1) * pitch.z > room.z * (1 + 1e-8))
      throw InputError(
          format_count(config.count) +
          " particles do not fit under the container's lid and around its solids; lower its fill_high");
    lattice.full_layers_end = sites;
    for (int y = 0; y < rows; ++y) {
      bool in_run = false;
      for (int x = 0; x < columns;) {
        const double spare =
            container.clearance(lattice.origin + lattice.offset_of(cast<double>(Vec3<int>{x, y, z}))) -
            clearance;
        // Nothing changes within that distance. Half of it is taken, as an hourglass's is only approximate.
        const int alike = static_cast<int>(std::clamp(0.5 * std::abs(spare) / pitch.x, 1.0, columns - x));
        if (spare >= 0 && !in_run) fill.runs.push_back({sites, {x, y, z}});
        in_run = spare >= 0;
        sites += in_run ? alike : 0;
        x += alike;
      }
    }
  }
  lattice.top_sites = sites - lattice.full_layers_end;
  return fill;
}

}  // namespace motes::grid
