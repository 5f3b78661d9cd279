#include "app/cli/series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "app/application/series_file.hpp"
#include "app/cli/console.hpp"
#include "app/cli/resolve.hpp"
#include "sim/base/text.hpp"
#include "sim/scenes/save.hpp"
#include "sim/scenes/scene_toml.hpp"

namespace motes::cli {
namespace {

namespace fs = std::filesystem;

NumberedName numbered(const std::string& name) {
  if (NumberedName as_given(name); as_given.is_numbered()) return as_given;
  return {fs::path(name).replace_extension().string() + "_", 6, fs::path(name).extension().string()};
}

// What a player needs besides the particles. Snapshots hold it themselves.
SeriesIndex index_for(const SimulationConfig& config, SaveFormat format) {
  SeriesIndex index;
  if (format == SaveFormat::snapshot) return index;
  if (!config.scene->has_fixed_count()) {
    index.scene = scene_to_toml_without_bodies(config, config.scene->view.viewpoint);
    return index;
  }
  for (const char* const name : {"G", "softening"}) {
    if (config.parameters.has(name))
      index.settings.push_back(fmt::format("{}={}", name, config.parameters[name]));
  }
  return index;
}

}  // namespace

Series::Series(const std::string& name, const OpenedFile& input, const SimulationConfig& config,
               std::vector<ParticleField> fields)
    : name_(numbered(name)),
      folder_(fs::absolute(name_.with(0)).parent_path()),
      index_path_(NumberedName(name).without_number() + ".series"),
      fields_(std::move(fields)),
      index_(index_for(config, save_format_of(name))) {
  if (save_format_of(name) == SaveFormat::scene)
    throw InputError("a scene does not change as it runs, so it takes no --every");
  if (is_stream(name)) throw InputError("--every writes numbered files, so it cannot write to " + quote(name));
  if (folder_ != fs::absolute(name_.with(1)).parent_path())
    throw InputError("the number belongs in the file's name, not in a folder's");
  for (const fs::path& path : {fs::path(name_.with(0)), index_path_}) const AtomicFile writable(path);
  require_not_read(index_path_, input);

  if (input.scene) continue_from(input, config);
  std::int64_t replaced = 0;
  for (const auto& [step, path] : existing_members()) {
    if (step < first_step_ || times_.contains(step)) continue;
    require_not_read(path, input);
    if (fs::is_directory(path))
      throw InputError(quote(path.string()) + " is a folder, so the series cannot be written");
    ++replaced;
  }
  if (times_.empty()) return;
  remark(fmt::format("continuing the series from step {}{}", first_step_,
                     replaced > 0 ? "; its later files are replaced as the run reaches them" : ""));
}

std::optional<std::int64_t> Series::step_of(const std::string& file_name) const {
  // The number starts where the names of two steps first differ, less any zeros before that.
  const std::string zero = fs::path(name_.with(0)).filename().string();
  const std::string large = fs::path(name_.with(std::numeric_limits<std::int64_t>::max())).filename().string();
  const auto start = static_cast<std::size_t>(std::ranges::mismatch(zero, large).in1 - zero.begin());
  for (std::size_t end = start + 1; end <= file_name.size(); ++end) {
    std::int64_t step = -1;
    std::from_chars(file_name.data() + start, file_name.data() + end, step);
    if (step >= 0 && fs::path(name_.with(step)).filename() == file_name) return step;
  }
  return std::nullopt;
}

std::map<std::int64_t, fs::path> Series::existing_members() const {
  std::map<std::int64_t, fs::path> members;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
    if (const auto step = step_of(entry.path().filename().string())) members[*step] = entry.path();
  }
  return members;
}

bool Series::includes(const fs::path& path) const {
  return same_file(path, index_path_) ||
         (step_of(path.filename().string()) && same_file(fs::absolute(path).parent_path(), folder_));
}

Series::Times Series::read_index() const {
  Times times;
  if (!fs::is_regular_file(index_path_)) return times;
  try {
    for (const auto& [path, time] : parse_series_index(read_file(index_path_)).members) {
      if (const auto step = step_of(path.string())) times[*step] = time;
    }
  } catch (const InputError&) {
    throw InputError(quote(index_path_.string()) +
                     " is damaged, so its series cannot be continued; remove it to start a new index");
  }
  return times;
}

void Series::continue_from(const OpenedFile& input, const SimulationConfig& config) {
  const double start = start_time_of(config);
  const auto members = existing_members();
  const auto member = std::ranges::find_if(
      members, [&](const auto& entry) { return same_file(entry.second, input.files.front()); });
  if (member == members.end() && start == 0) return;

  times_ = read_index();
  std::erase_if(times_, [&](const auto& entry) { return !members.contains(entry.first); });
  if (member != members.end()) {
    first_step_ = member->first;
    if (!config.resumes() && times_.contains(first_step_)) time_offset_ = times_[first_step_];
    std::erase_if(times_, [&](const auto& entry) {
      return entry.first > first_step_ || entry.second > start + time_offset_;
    });
    times_[first_step_] = start + time_offset_;
    return;
  }
  // A snapshot under another name: its time says where it belongs.
  const double step_length =
      make_config(config.scene, config.count, config.execution).step_length();  // before --set
  const bool index_is_missing = times_.empty();
  std::erase_if(times_, [&](const auto& entry) { return entry.second > start + 1e-6 * step_length; });
  if (times_.empty()) {
    if (index_is_missing && !members.empty())
      throw InputError(
          fmt::format("{} is missing, so the snapshot's place in the existing series is unknown; resume from a "
                      "member of the series, or save under another name",
                      quote(index_path_.string())));
    return;
  }
  const auto [last_step, last_time] = *times_.rbegin();
  first_step_ =
      last_step + std::llround(std::clamp(std::ceil((start - last_time) / step_length - 1e-6), 0.0, 1e15));
}

void Series::add(std::int64_t step, Simulation& simulation) {
  if (times_.contains(step)) return;
  save_with_fields(name_.with(step), simulation, fields_);
  // Only now, so that the index never names an incomplete file, wherever the run is stopped.
  times_[step] = simulation.time() + time_offset_;
  if (now_ms() >= next_index_ms_ || times_.size() >= indexed_ + indexed_ / 8) write_index();
}

void Series::write_index() {
  const double begin_ms = now_ms();
  SeriesIndex index = index_;
  for (const auto& [step, time] : times_)
    index.members.push_back({fs::path(name_.with(step)).filename(), time});
  write_file(index_path_, series_index_to_json(index));
  indexed_ = times_.size();
  next_index_ms_ = begin_ms + 20 * (now_ms() - begin_ms);
}

}  // namespace motes::cli
