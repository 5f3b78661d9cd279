#include "app/application/series_file.hpp"

#include <fmt/format.h>

#include "app/lab/sweep_file.hpp"
#include "sim/base/text.hpp"

namespace motes {

std::string series_index_to_json(const SeriesIndex& index) {
  Json files = Json::array();
  for (const auto& [path, time] : index.members) files.push_back({{"name", path.string()}, {"time", time}});
  return dump({{"file-series-version", "1.0"},
               {"files", files},
               {"motes", {{"format", 1}, {"scene", index.scene}, {"settings", index.settings}}}});
}

SeriesIndex parse_series_index(std::string_view text) {
  try {
    const Json json = parse_result_json(text);
    SeriesIndex index;
    for (const Json& entry : json.at("files"))
      index.members.push_back({entry.at("name").get<std::string>(), entry.at("time").get<double>()});
    if (const auto own = json.find("motes"); own != json.end()) {
      if (own->at("format") != 1) throw InputError("it was written by a later version of Motes");
      index.scene = own->value("scene", "");
      index.settings = own->value("settings", std::vector<std::string>());
    }
    return index;
  } catch (const Json::exception& error) {
    throw InputError(
        std::string("it is not the index of a series, which lists files with a name and a time: ") +
        error.what());
  }
}

OpenedFile open_file_or_series(const std::filesystem::path& path, const OpenOptions& options) {
  if (!is_series_index(path)) return open_file(path, options);
  try {
    const std::filesystem::path file = options.access.checked(path);
    Input input(file);
    if (input.size() > 64 << 20)
      throw InputError("it is over the limit for the index of a series, which is 64 MiB");
    SeriesIndex index = parse_series_index(input.take(input.size()));
    for (SeriesIndex::Member& member : index.members)
      member.path = std::filesystem::absolute(file).parent_path() / member.path;
    OpenedFile opened = open_series(path.filename().string(), index, options);
    opened.files.insert(opened.files.begin(), file);
    return opened;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", quote(path.string()), error.what()));
  }
}

}  // namespace motes
