// Each exercise's random inputs and float64 reference.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "app/classroom/exercises/exercise.hpp"
#include "sim/base/random.hpp"

namespace motes::exercises {
namespace {

using Role = Parameter::Role;
using Vector = Vec3<double>;

constexpr double roundoff = 0x1p-24;  // of one f32 operation

int count_of(const Arguments& arguments) {
  return static_cast<int>(arguments[0][0]);
}

Words random_floats(Random& random, int n, float low, float high) {
  Words words(n);
  for (std::uint32_t& word : words) word = as_word(random.between(low, high));
  return words;
}

// Appends three arrays, the components of vectors with random directions.
template <class Length>
void add_vectors(Arguments& arguments, Random& random, const Length& length) {
  const int n = count_of(arguments);
  const std::size_t first = arguments.size();
  arguments.resize(first + 3, Words(n));
  for (int i = 0; i < n; ++i) {
    const Vec3<float> vector = random.direction<float>() * length();
    arguments[first][i] = as_word(vector.x);
    arguments[first + 1][i] = as_word(vector.y);
    arguments[first + 2][i] = as_word(vector.z);
  }
}

Vector vector_at(const Arguments& arguments, std::size_t first, int i) {
  return {as_float(arguments[first][i]), as_float(arguments[first + 1][i]), as_float(arguments[first + 2][i])};
}

double norm_of(const Vector& vector) {
  return std::sqrt(dot(vector, vector));
}

// The relative error allowed in an f32 sum of n terms, against the sum of their magnitudes. The constant covers
// the terms themselves, with approximate intrinsics. Rounding errors then add like a random walk, until a
// running sum is so large that it drops its terms' leading bits.
double sum_tolerance(int n) {
  return roundoff * (64 + 4 * std::sqrt(n)) + std::pow(n * roundoff, 2) / 4;
}

std::string diagnose_value(std::uint32_t word, std::optional<std::uint32_t> before, double expected) {
  const double value = as_float(word);
  constexpr std::uint32_t payload = 0x7FBF'FFFF;  // all but the sign and the quiet bit
  if (word == unwritten) return " It was never written.";
  if ((word & payload) == unwritten)
    return " It was computed from the output's old contents, which are not cleared beforehand: sum in a local "
           "variable, then assign it with =.";
  if (word == before) return " It is unchanged.";
  if (!std::isfinite(value)) return " Look for a division by zero, or a value that was never set.";
  if (std::abs(value + expected) < 1e-3 * std::abs(expected)) return " The sign is wrong.";
  if (std::abs(value - 2 * expected) < 1e-3 * std::abs(expected)) return " That is twice too large.";
  return "";
}

// Checks element i of the three arrays from `first`.
std::optional<Failure> compare_vector(const Exercise& exercise, const Arguments& before, const Arguments& after,
                                      std::size_t first, int i, const Vector& expected, double tolerance) {
  const std::array components{expected.x, expected.y, expected.z};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::uint32_t word = after[first + axis][i];
    if (std::abs(as_float(word) - components[axis]) <= tolerance) continue;
    return Failure{
        Failure::Kind::wrong_result, 0,
        fmt::format("With n = {}, the first wrong particle is {}: {}[{}] is {:.7g}, but should be {:.7g} "
                    "(to within {:.1g}).{}",
                    count_of(before), i, exercise.parameters[first + axis].name, i, as_float(word),
                    components[axis], tolerance,
                    diagnose_value(word, before[first + axis][i], components[axis]))};
  }
  return std::nullopt;
}

// The step is long, so that the order of the two updates matters far more than rounding.
Arguments integrate_arguments(int n, std::uint64_t seed) {
  Random random(seed, n, 0);
  Arguments arguments{{static_cast<std::uint32_t>(n)},
                      random_floats(random, 1, 0.05F, 0.1F),
                      random_floats(random, 1, 1.5F, 3),
                      random_floats(random, 1, 0.02F, 0.1F)};
  add_vectors(arguments, random, [&] { return random.between(0.2F, 2.0F); });
  add_vectors(arguments, random, [&] { return random.between(0.2F, 1.0F); });
  return arguments;
}

std::optional<Failure> compare_integrate(const Exercise& exercise, const Arguments& before,
                                         const Arguments& after) {
  const double dt = as_float(before[1][0]);
  const double gm = as_float(before[2][0]);
  const double softening_squared = as_float(before[3][0]);
  for (int i = 0; i < count_of(before); ++i) {
    const Vector position = vector_at(before, 4, i);
    const Vector old_velocity = vector_at(before, 7, i);
    const double squared = dot(position, position) + softening_squared;
    const Vector kick = position * (-gm * dt / (squared * std::sqrt(squared)));
    const Vector velocity = old_velocity + kick;
    const double tolerance = sum_tolerance(2) * (norm_of(old_velocity) + norm_of(kick));
    if (auto wrong = compare_vector(exercise, before, after, 7, i, velocity, tolerance)) return wrong;
    if (auto wrong = compare_vector(exercise, before, after, 4, i, position + velocity * dt,
                                    sum_tolerance(2) * norm_of(position) + tolerance * dt))
      return wrong;
  }
  return std::nullopt;
}

Arguments nbody_arguments(int n, std::uint64_t seed) {
  Random random(seed, n, 1);
  Arguments arguments{{static_cast<std::uint32_t>(n)}};
  for (int axis = 0; axis < 3; ++axis) arguments.push_back(random_floats(random, n, -1, 1));
  arguments.push_back(random_floats(random, n, 0.5F, 2));
  arguments.push_back(random_floats(random, 1, 0.01F, 0.04F));
  arguments.resize(9, Words(n, unwritten));
  return arguments;
}

std::optional<Failure> compare_nbody(const Exercise& exercise, const Arguments& before,
                                     const Arguments& after) {
  const int n = count_of(before);
  const double softening_squared = as_float(before[5][0]);
  const int stride = n <= 4096 ? 1 : n / 128 | 1;  // odd, to visit every lane of a warp
  for (int i = 0; i < n; ++i) {
    if (i % stride != 0 && i < n - 33 && std::isfinite(norm_of(vector_at(after, 6, i)))) continue;
    const Vector position = vector_at(before, 1, i);
    Vector acceleration{};
    double magnitudes = 0;
    for (int j = 0; j < n; ++j) {
      const Vector offset = vector_at(before, 1, j) - position;
      const double squared = dot(offset, offset) + softening_squared;
      const double pull = as_float(before[4][j]) / squared;
      acceleration = acceleration + offset * (pull / std::sqrt(squared));
      magnitudes += pull;
    }
    if (auto wrong = compare_vector(exercise, before, after, 6, i, acceleration, sum_tolerance(n) * magnitudes))
      return wrong;
  }
  return std::nullopt;
}

// No particle is slow, so that leaving out any one of them shows.
Arguments energy_arguments(int n, std::uint64_t seed) {
  Random random(seed, n, 2);
  Arguments arguments{{static_cast<std::uint32_t>(n)}};
  add_vectors(arguments, random, [&] { return random.between(1.0F, 2.0F); });
  arguments.push_back(random_floats(random, n, 0.5F, 2));
  arguments.push_back({as_word(0)});
  return arguments;
}

std::optional<Failure> compare_energy(const Exercise& /*exercise*/, const Arguments& before,
                                      const Arguments& after) {
  const int n = count_of(before);
  double total = 0;
  for (int i = 0; i < n; ++i) {
    const Vector velocity = vector_at(before, 1, i);
    total += as_float(before[4][i]) * dot(velocity, velocity) / 2;
  }
  const double tolerance = sum_tolerance(n) * total;
  if (std::abs(as_float(after[5][0]) - total) <= tolerance) return std::nullopt;
  return Failure{
      Failure::Kind::wrong_result, 0,
      fmt::format("With n = {}, *total is {:.7g}, but should be {:.7g} (to within {:.1g}).{}", n,
                  as_float(after[5][0]), total, tolerance, diagnose_value(after[5][0], before[5][0], total))};
}

// Some particles are faster than max_speed. Small counts vary the number of bins, and large ones, which are
// timed, always have the most.
Arguments histogram_arguments(int n, std::uint64_t seed) {
  Random random(seed, n, 3);
  constexpr std::array bin_counts{256, 7, 100, 255, 64};
  const int bins = n > 10'000 ? 256 : bin_counts[n % bin_counts.size()];
  const float max_speed = random.between(2.0F, 4.0F);
  Arguments arguments{{static_cast<std::uint32_t>(n)}};
  add_vectors(arguments, random, [&] {
    const float bin = std::floor(random.between(0.0F, 1.05F * static_cast<float>(bins) + 1));
    return (bin + random.between(0.1F, 0.9F)) * max_speed / static_cast<float>(bins);
  });
  arguments.push_back({as_word(max_speed)});
  arguments.push_back({static_cast<std::uint32_t>(bins)});
  arguments.emplace_back(bins, 0);
  return arguments;
}

std::optional<Failure> compare_histogram(const Exercise& /*exercise*/, const Arguments& before,
                                         const Arguments& after) {
  const int n = count_of(before);
  const int bins = static_cast<int>(before[5][0]);
  const auto bin_of = [&](int i) {
    return std::min(static_cast<int>(norm_of(vector_at(before, 1, i)) / as_float(before[4][0]) * bins),
                    bins - 1);
  };
  Words counts(bins);
  for (int i = 0; i < n; ++i) ++counts[bin_of(i)];
  if (counts == after[6]) return std::nullopt;

  const auto bin = std::ranges::mismatch(counts, after[6]).in1 - counts.begin();
  std::uint64_t counted = 0;
  for (const std::uint32_t count : after[6]) counted += count;
  std::string message =
      fmt::format("With n = {} and {} bins, counts[{}] is {}, but should be {}. The counts add up to {}.", n,
                  bins, bin, after[6][bin], counts[bin], counted);
  for (int i = 0; i < n; ++i) {
    if (after[6][bin_of(i)] >= counts[bin_of(i)]) continue;
    message += fmt::format(" Particle {} is the first whose bin, {}, has too few.", i, bin_of(i));
    break;
  }
  return Failure{Failure::Kind::wrong_result, 0, message};
}

}  // namespace

std::span<const Exercise> all_exercises() {
  const auto in = [](std::string_view name) { return Parameter{"float", name, Role::input}; };
  const auto out = [](std::string_view name) { return Parameter{"float", name, Role::output}; };
  const auto updated = [](std::string_view name) { return Parameter{"float", name, Role::updated}; };
  const auto real = [](std::string_view name) { return Parameter{"float", name}; };
  const Parameter n{"int", "n"};
  static const std::array exercises{
      Exercise{"integrate",
               "Move particles one step around a point mass (memory-bound)",
               "integrate",
               {n, real("dt"), real("gm"), real("softening_squared"), updated("x"), updated("y"), updated("z"),
                updated("vx"), updated("vy"), updated("vz")},
               integrate_arguments,
               compare_integrate},
      Exercise{"nbody",
               "Sum the gravity between all pairs (arithmetic, shared-memory tiles)",
               "accelerate",
               {n, in("x"), in("y"), in("z"), in("mass"), real("softening_squared"), out("ax"), out("ay"),
                out("az")},
               nbody_arguments,
               compare_nbody},
      Exercise{"energy",
               "Add up the kinetic energy (a reduction)",
               "kinetic_energy",
               {n, in("vx"), in("vy"), in("vz"), in("mass"), Parameter{"float", "total", Role::accumulator}},
               energy_arguments,
               compare_energy},
      Exercise{"histogram",
               "Count the particles in bins of speed (atomics)",
               "histogram",
               {n, in("vx"), in("vy"), in("vz"), real("max_speed"), Parameter{"int", "bins"},
                Parameter{"unsigned", "counts", Role::accumulator}},
               histogram_arguments,
               compare_histogram}};
  return exercises;
}

}  // namespace motes::exercises
