#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "sim/core/parameters.hpp"
#include "sim/core/path.hpp"
#include "sim/core/source.hpp"

namespace motes {

struct Model;

// A softened point mass on a prescribed Kepler ellipse, with `centre` at its focus.
struct Attractor {
  static constexpr int most = 4;

  double mass = 1;
  double softening = 0.1;
  Vec3d centre{0, 0, 0};
  Vec3d axis{0, 0, 1};
  double orbit = 0;  // the semi-major axis; a negative one lies opposite the positive one
  double eccentricity = 0;
  double period = 1;
  double phase = 0;  // at time 0, in periods after the closest approach

  [[nodiscard]] Body at(double time) const;
};

struct Viewpoint {
  Vec3d target{0, 0, 0};
  double distance = 4;
  double yaw_degrees = 0;
  double pitch_degrees = 20;
};

enum class Colouring : std::uint8_t { speed, age, depth, index };

inline constexpr std::array<std::string_view, 4> colouring_names{"speed", "age", "depth", "index"};

struct Look {
  using Palette = std::array<Vec3d, 4>;  // linear RGB

  Colouring colouring = Colouring::speed;
  double typical = 1;  // the speed or depth in the middle of the palette
  Palette palette{{{0.05, 0.12, 1}, {0.25, 0.5, 1}, {1, 0.6, 0.3}, {1, 0.85, 0.6}}};
  double heaviest = 0;  // the mass that is drawn brightest; with 0, all are alike
  double exposure = 1;
  double trail_seconds = 0;
};

// What to simulate and how to show it. The viewpoint and the look are in internal units.
struct Scene {
  std::string name;
  std::string description;
  const Model* model = nullptr;
  Parameters parameters;
  int steps_per_frame = 1;  // at 60 frames a second

  std::vector<Source<double>> sources;
  std::vector<Attractor> attractors;
  std::vector<Body> bodies;       // in place of sources, in the user's units
  std::vector<std::int64_t> ids;  // the user's own, if the bodies came with any
  Units units;

  Viewpoint viewpoint;
  Look look;

  [[nodiscard]] bool has_fixed_count() const { return !bodies.empty(); }
};

// Everything that determines a simulation.
struct Setup {
  std::shared_ptr<const Scene> scene;
  Parameters parameters;
  std::int64_t count = 0;
  Precision precision = Precision::f32;
  std::uint64_t seed = 1;
  Path path;

  [[nodiscard]] const Model& model() const { return *scene->model; }
  bool operator==(const Setup&) const = default;
};

}  // namespace motes
