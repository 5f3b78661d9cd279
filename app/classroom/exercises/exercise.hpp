#pragma once

#include <bit>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "app/classroom/exercises/failure.hpp"

// The exercises' contracts: signatures, random inputs and float64 references.
namespace motes::exercises {

enum class Language : std::uint8_t { cuda, cpp };

struct Parameter {
  enum class Role : std::uint8_t {
    scalar,       // passed by value; all the others are pointers
    input,        // const
    output,       // holds `unwritten` beforehand
    updated,      // read and written
    accumulator,  // holds zeros beforehand
  };

  std::string_view type;  // of a scalar or an element: "int", "float" or "unsigned"
  std::string_view name;
  Role role = Role::scalar;

  [[nodiscard]] bool is_array() const { return role != Role::scalar; }
  [[nodiscard]] bool is_written() const { return is_array() && role != Role::input; }
  [[nodiscard]] std::string declared_type() const;  // "const float*"
};

// One argument's bits. Every type has four bytes, and a scalar is a single word.
using Words = std::vector<std::uint32_t>;

// In the order of the parameters. The first is always n.
using Arguments = std::vector<Words>;

inline float as_float(std::uint32_t word) {
  return std::bit_cast<float>(word);
}
inline std::uint32_t as_word(float value) {
  return std::bit_cast<std::uint32_t>(value);
}

// A signalling NaN. CPU arithmetic makes it quiet and keeps its payload, so `+=` can be told from no write.
inline constexpr std::uint32_t unwritten = 0x7FA0'0A11;

struct Exercise {
  std::string_view name;
  std::string_view description;
  std::string_view function;
  std::vector<Parameter> parameters;

  // The arguments of a call, with the outputs as the kernel finds them.
  Arguments (*random_arguments)(int n, std::uint64_t seed);

  // Use `compare`, which also checks the inputs.
  std::optional<Failure> (*compare_outputs)(const Exercise&, const Arguments& before, const Arguments& after);

  // "__global__ void accelerate(int n, ...)"
  [[nodiscard]] std::string signature(Language language) const;

  // Compares the arguments after a call with the float64 reference, and names the first wrong particle. For
  // nbody above 4,096 particles, a sample that includes both ends is compared, and the rest must be finite.
  [[nodiscard]] std::optional<Failure> compare(const Arguments& before, const Arguments& after) const;
};

std::span<const Exercise> all_exercises();

// Throws InputError, listing the valid names.
const Exercise& find_exercise(std::string_view name);

// By the extension, .cu or .cpp. Nothing for any other.
std::optional<Language> language_of(const std::filesystem::path& file);

// A student's file.
struct Submission {
  const Exercise* exercise = nullptr;
  Language language = Language::cuda;
  std::string file_name;  // without its folder
  std::string source;     // without a byte-order mark, and with \n ending its lines
};

// Both throw InputError for a wrong extension, or without a valid `// motes exercise: NAME`.
Submission parse_submission(const std::filesystem::path& file, std::string_view text);
Submission load_submission(const std::filesystem::path& file);

// The optional constants of a CUDA file.
struct LaunchShape {
  int block_size = 256;
  int bodies_per_thread = 1;

  [[nodiscard]] int per_block() const { return block_size * bodies_per_thread; }
  [[nodiscard]] int blocks(int n) const { return (n - 1) / per_block() + 1; }
  bool operator==(const LaunchShape&) const = default;
};

// A file of files/, by its name.
std::string_view embedded_file(std::string_view name);

// files/NAME_starter.cu or .cpp.
std::string_view starter(const Exercise& exercise, Language language);

}  // namespace motes::exercises
