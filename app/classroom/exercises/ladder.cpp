#include "app/classroom/exercises/ladder.hpp"

#include <fmt/format.h>

#include "embedded/exercise_files.hpp"
#include "sim/base/text.hpp"

namespace motes::exercises {

std::vector<Rung> ladder_of(const Exercise& exercise, Language language) {
  std::vector<Rung> ladder;
  for (const EmbeddedFile& file : embedded::exercise_files()) {  // sorted by name
    const std::string prefix = fmt::format("{}-{}-", exercise.name, ladder.size() + 1);
    if (!file.name.starts_with(prefix) || language_of(file.name) != language) continue;
    const std::string_view summary = file.bytes.substr(file.bytes.find("\n// ") + 4);
    ladder.push_back({std::filesystem::path(file.name.substr(prefix.size())).stem().string(),
                      std::string(summary.substr(0, summary.find('\n'))),
                      parse_submission(file.name, file.bytes)});
  }
  return ladder;
}

Rung find_rung(const Exercise& exercise, Language language, std::string_view name) {
  const std::vector<Rung> ladder = ladder_of(exercise, language);
  return ladder[find_name("solution", name, names_of(ladder, &Rung::name))];
}

}  // namespace motes::exercises
