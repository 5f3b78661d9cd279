#include "sim/scenes/saved_series.hpp"

#include <fmt/format.h>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/core/model.hpp"
#include "sim/scenes/from_bodies.hpp"
#include "sim/scenes/scene_toml.hpp"

namespace motes {
namespace {

namespace fs = std::filesystem;

// HDF5 groups the particles by type, but a generated particle's colour follows from its number.
void restore_order(BodyTable& table) {
  std::vector<bool> seen(table.ids.size());
  for (const std::int64_t id : table.ids) {
    if (id < 0 || id >= std::ssize(seen) || seen[id]) return;
    seen[id] = true;
  }
  const std::vector<Body> as_read = table.bodies;
  for (std::size_t i = 0; i < table.ids.size(); ++i) table.bodies[table.ids[i]] = as_read[i];
}

// Turns each member into a state of the series' scene.
class MemberReader {
 public:
  MemberReader(const Scene& scene, SeriesIndex index, const OpenOptions& options)
      : members_(std::move(index.members)),
        options_{.models = options.models, .access = options.access},
        snapshots_(scene.physics.start != nullptr),
        generated_(!scene.has_fixed_count()),
        count_(generated_ ? scene.physics.count : std::ssize(scene.physics.bodies)),
        units_(scene.physics.units),
        precision_(scene.physics.precision),
        columns_(scene.model().columns_for(scene.physics.parameters)),
        pace_(scene.physics.parameters.has("pace") ? scene.physics.parameters["pace"] : 0) {}

  std::shared_ptr<const State> operator()(std::size_t index) const {
    const auto& [path, time] = members_.at(index);
    return snapshots_ ? read_snapshot_member(path) : read_particle_member(path, time / units_.time);
  }

 private:
  void require_count(const fs::path& path, std::int64_t count) const {
    if (count == count_) return;
    throw InputError(fmt::format("{} has {} particles, and the series has {}", quote(path.string()),
                                 format_count(count), format_count(count_)));
  }

  [[nodiscard]] std::shared_ptr<const State> read_snapshot_member(const fs::path& path) const {
    const ScenePointer member = open_file(path, options_).scene;
    const ScenePhysics& physics = member->physics;
    if (!physics.start || physics.start->columns() != columns_ || physics.units.length != units_.length ||
        physics.units.time != units_.time || physics.units.mass != units_.mass)
      throw InputError(quote(path.string()) + " is not a snapshot of the same run as the first of the series");
    require_count(path, physics.start->count);
    return physics.start;
  }

  [[nodiscard]] std::shared_ptr<const State> read_particle_member(const fs::path& path, double time) const {
    BodyTable table = open_particles(path, options_);
    require_count(path, std::ssize(table.bodies));
    if (generated_) restore_order(table);
    const Units then = units_.at(time);
    for (Body& body : table.bodies) body = then.to_internal(body);
    auto state = std::make_shared<State>(MemorySpace::pageable, precision_, columns_);
    state->set_capacity(count_);
    state->clear_contacts();
    state->write(0, table.bodies);
    state->count = count_;
    state->time = time;
    state->container_clock = pace_ * time;
    return state;
  }

  std::vector<SeriesIndex::Member> members_;
  OpenOptions options_;
  bool snapshots_;
  bool generated_;
  std::int64_t count_;
  Units units_;
  Precision precision_;
  Columns columns_;
  double pace_;
};

}  // namespace

OpenedFile open_series(const std::string& name, const SeriesIndex& index, const OpenOptions& options) {
  if (index.members.empty()) throw InputError("it lists no files");
  std::vector<fs::path> files;
  auto series = std::make_shared<SavedSeries>();
  for (const auto& [path, time] : index.members) {
    if (std::error_code absent; !options.access.allows(path) || !fs::is_regular_file(path, absent))
      throw InputError(
          fmt::format("its file {} is missing, or cannot be opened", quote(path.filename().string())));
    if (!(time >= (series->times.empty() ? 0 : series->times.back()) && time < 1e100))
      throw InputError(
          fmt::format("the time of its file {} is negative or out of order", quote(path.filename().string())));
    files.push_back(path);
    series->times.push_back(time);
  }
  OpenOptions for_first = options;
  for_first.model = nullptr;
  for_first.skip_invalid = false;
  for_first.settings.insert(for_first.settings.begin(), index.settings.begin(), index.settings.end());
  if (!index.scene.empty()) for_first.settings.clear();
  const OpenedFile first = open_file(files.front(), for_first);
  if (first.format == FileFormat::scene) throw InputError("its files are scenes, which hold no particles");
  Scene scene = first.is_of_particles() && !index.scene.empty()
                    ? parse_scene(name, index.scene, {}, options.models)
                    : *first.scene;
  scene.origin.name = name;
  scene.origin.bodies_file = {};
  series->read = MemberReader(scene, index, options);
  if (!scene.physics.start) scene.physics.start = series->read(0);
  const std::string layout = fmt::format("{} {} files, from time {:g} to {:g}", files.size(),
                                         name_of(first.format), series->times.front(), series->times.back());
  scene.origin.description = "A saved series of " + layout;
  scene.physics.series = std::move(series);
  return {.scene = std::make_shared<Scene>(std::move(scene)),
          .format = FileFormat::series,
          .layout = layout,
          .notes = {},
          .warnings = {},
          .files = files};
}

}  // namespace motes
