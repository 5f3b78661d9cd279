#include "sim/scenes/save.hpp"

#include "sim/core/text.hpp"
#include "sim/io/ply.hpp"
#include "sim/io/scene_toml.hpp"
#include "sim/io/snapshot.hpp"
#include "sim/io/table.hpp"
#include "sim/io/tipsy.hpp"
#include "sim/io/vtk.hpp"

namespace motes {
namespace {

std::optional<SaveFormat> format_by_ending(const std::filesystem::path& path) {
  const std::string ending = lower_case(path.extension().string());
  if (ending == ".snap" || ending == ".snapshot") return SaveFormat::snapshot;
  if (ending == ".std") return SaveFormat::tipsy;
  const auto found = std::ranges::find(save_extensions, ending);
  if (found == save_extensions.end()) return std::nullopt;
  return static_cast<SaveFormat>(found - save_extensions.begin());
}

BodyStream stream_of(const Simulation& simulation) {
  const Setup& setup = simulation.setup();
  const Scene& scene = *setup.scene;
  // Before the first step they are as loaded, whatever the precision.
  BodyStream stream = BodyStream::of(scene.bodies, scene.ids, scene.colours);
  if (simulation.time() != 0 || !scene.has_fixed_count())
    stream.for_chunks = [&](const BodyStream::UseChunk& use) { simulation.for_bodies(use); };
  stream.count = setup.count;
  stream.time = simulation.time();
  stream.softening =
      setup.parameters.has("softening") ? setup.parameters["softening"] : setup.resolution().radius;
  return stream;
}

}  // namespace

SaveFormat save_format_of(const std::filesystem::path& path) {
  return format_by_ending(path).value_or(SaveFormat::csv);
}

std::vector<std::string> check_saving(const std::filesystem::path& path, const Setup& setup) {
  const Scene& scene = *setup.scene;
  const SaveFormat format = save_format_of(path);
  std::vector<std::string> cautions;
  if (!format_by_ending(path) && path.has_extension())
    cautions.push_back(quote(path.filename().string()) + " is written as CSV; the known endings are " +
                       join(save_extensions));
  if (!scene.colours.empty() && (format == SaveFormat::csv || format == SaveFormat::tipsy))
    cautions.emplace_back("this format keeps no colours; PLY, VTK and snapshots do");
  if (format == SaveFormat::ply &&
      std::ranges::any_of(scene.ids, [](std::int64_t id) { return id > 1LL << 53 || id < -(1LL << 53); }))
    cautions.emplace_back("PLY rounds ids beyond 2^53; CSV, VTK and snapshots do not");
  if (format != SaveFormat::tipsy) return cautions;
  std::ranges::for_each(scene.bodies, require_fit_for_tipsy);
  if (!scene.ids.empty()) cautions.emplace_back("Tipsy keeps no ids, only the order");
  if (length(scene.units.origin) > 0)
    cautions.emplace_back("Tipsy's float32 loses detail this far from the origin; CSV, PLY and VTK do not");
  return cautions;
}

void save(const std::filesystem::path& path, const Simulation& simulation, const Setup& setup,
          const Viewpoint& viewpoint) {
  const SaveFormat format = save_format_of(path);
  AtomicFile file(path);
  // It could not be read back, and might replace a file that could.
  if (format != SaveFormat::scene && !simulation.totals().finite()) throw NotFinite();
  switch (format) {
    case SaveFormat::scene:
      file.write(scene_to_toml(setup, viewpoint, path.parent_path().empty() ? "." : path.parent_path()));
      break;
    case SaveFormat::snapshot:
      write_snapshot(file, setup, viewpoint, simulation.state());
      break;
    case SaveFormat::csv:
      write_table(file, stream_of(simulation));
      break;
    case SaveFormat::ply:
      write_ply(file, stream_of(simulation));
      break;
    case SaveFormat::vtk:
      write_legacy_vtk(file, stream_of(simulation));
      break;
    case SaveFormat::vtu:
      write_vtu(file, stream_of(simulation));
      break;
    case SaveFormat::tipsy:
      write_tipsy(file, stream_of(simulation));
      break;
  }
  file.commit();
}

}  // namespace motes
