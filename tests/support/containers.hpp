#pragma once

#include <functional>

#include "tests/support/fixtures.hpp"

namespace motes::test {

// A built-in scene with its container, or its bodies, changed.
inline Setup edited(Setup setup, const std::function<void(Scene&, Container&)>& edit) {
  auto scene = std::make_shared<Scene>(*setup.scene);
  edit(*scene, scene->container.value());
  scene->container->measure_fill();
  if (scene->has_fixed_count()) setup.count = std::ssize(scene->bodies);
  setup.scene = scene;
  return setup;
}

// A bare box from the origin to `high`, filled up to `fill_high`.
inline Setup in_box(const Setup& setup, const Vec3d& high, const Vec3d& fill_high) {
  return edited(setup, [&](Scene& /*scene*/, Container& container) {
    container = {.high = high, .solids = {}, .fill_high = fill_high};
  });
}

inline void advance_to(Simulation& simulation, double time) {
  advance(simulation,
          static_cast<int>(std::lround((time - simulation.time()) / simulation.setup().step_length())));
}

inline double radius_of(const Body& grain) {
  return std::cbrt(grain.mass / unit_ball_volume);
}

}  // namespace motes::test
