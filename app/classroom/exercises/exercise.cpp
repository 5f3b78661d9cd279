#include "app/classroom/exercises/exercise.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "embedded/exercise_files.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/io/file.hpp"

namespace motes::exercises {
namespace {

constexpr std::size_t max_source_bytes = 1'000'000;

std::string with_unix_line_ends(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r' || !text.substr(i).starts_with("\r\n")) result += text[i] == '\r' ? '\n' : text[i];
  }
  return result;
}

// The word after the first "motes exercise:". Case and spacing are free.
std::optional<std::string> named_exercise(std::string_view source) {
  const std::string text = lower_case(source);
  for (std::size_t at = text.find("motes"); at != std::string::npos; at = text.find("motes", at + 1)) {
    std::string_view rest = std::string_view(text).substr(at, text.find('\n', at) - at);
    const auto take = [&rest](std::string_view word) {
      if (!rest.starts_with(word)) return false;
      rest = trim(rest.substr(word.size()));
      return true;
    };
    if (take("motes") && take("exercise") && take(":"))
      return std::string(rest.substr(0, rest.find_first_of(" \t*.,;")));
  }
  return std::nullopt;
}

void check_source_size(const std::string& name, std::uintmax_t bytes) {
  if (bytes > max_source_bytes)
    throw InputError(fmt::format("{} is too large for a kernel: the limit is {}", quote(name),
                                 format_bytes(max_source_bytes)));
}

}  // namespace

std::string Parameter::declared_type() const {
  return fmt::format("{}{}{}", role == Role::input ? "const " : "", type, is_array() ? "*" : "");
}

std::string Exercise::signature(Language language) const {
  std::vector<std::string> declarations;
  declarations.reserve(parameters.size());
  for (const Parameter& parameter : parameters)
    declarations.push_back(fmt::format("{} {}", parameter.declared_type(), parameter.name));
  return fmt::format("{}void {}({})", language == Language::cuda ? "__global__ " : "", function,
                     fmt::join(declarations, ", "));
}

std::optional<Failure> Exercise::compare(const Arguments& before, const Arguments& after) const {
  for (std::size_t a = 0; a < parameters.size(); ++a) {
    if (parameters[a].role != Parameter::Role::input || before[a] == after[a]) continue;
    return Failure{
        Failure::Kind::wrong_result, 0,
        fmt::format("With n = {}, {}[{}] was changed. It is an input, and must stay as it is.", before[0][0],
                    parameters[a].name, std::ranges::mismatch(before[a], after[a]).in1 - before[a].begin())};
  }
  return compare_outputs(*this, before, after);
}

const Exercise& find_exercise(std::string_view name) {
  return all_exercises()[find_name("exercise", name, names_of(all_exercises(), &Exercise::name))];
}

std::optional<Language> language_of(const std::filesystem::path& file) {
  const std::string extension = lower_case(file.extension().string());
  if (extension == ".cu") return Language::cuda;
  if (extension == ".cpp") return Language::cpp;
  return std::nullopt;
}

Submission parse_submission(const std::filesystem::path& file, std::string_view text) {
  const std::string name = file.filename().string();
  const auto language = language_of(file);
  if (!language) throw InputError(quote(name) + " must end in .cu for CUDA, or .cpp for OpenMP");
  check_source_size(name, text.size());
  if (text.find('\0') != std::string_view::npos)
    throw InputError(quote(name) + " is UTF-16 or not text at all; save it as UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::string source = with_unix_line_ends(text);
  const auto exercise = named_exercise(source);
  if (!exercise)
    throw InputError(fmt::format(
        "{} does not name its exercise; add the line '// motes exercise: NAME', where NAME is one of: {}",
        quote(name), join(names_of(all_exercises(), &Exercise::name))));
  return {&find_exercise(*exercise), *language, name, std::move(source)};
}

Submission load_submission(const std::filesystem::path& file) {
  std::error_code unreadable;  // read_file explains why
  if (const std::uintmax_t bytes = std::filesystem::file_size(file, unreadable); !unreadable)
    check_source_size(file.filename().string(), bytes);
  return parse_submission(file, read_file(file));
}

std::string_view embedded_file(std::string_view name) {
  return bytes_of(embedded::exercise_files(), name);
}

std::string_view starter(const Exercise& exercise, Language language) {
  return embedded_file(fmt::format("{}_starter.{}", exercise.name, language == Language::cuda ? "cu" : "cpp"));
}

}  // namespace motes::exercises
