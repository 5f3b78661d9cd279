#pragma once

#include <optional>

#include "sim/simulation/simulation.hpp"

// What the window wants to know of the particles besides their picture. It is asked between steps.
namespace motes {

struct Query {
  std::optional<Ray> pick = {};
  std::optional<std::int64_t> follow = {};  // an id
  bool outline = false;
  bool extent = false;
};

struct FollowedParticle {
  std::int64_t id = 0;
  Vec3d place{};               // in internal units
  Body body{};                 // in the user's
  std::optional<Vec3d> force;  // mass times the last step's change of velocity, over its length
};

struct Extent {
  Vec3d centre{};
  double radius = 0;
};

struct QueryResult {
  std::optional<FollowedParticle> followed;
  Outline outline;
  std::optional<Extent> extent;  // of nearly all the particles, in internal units
};

// `before` is the same particle a step ago, if a step was taken.
FollowedParticle read_particle(Simulation& simulation, std::int64_t id,
                               const std::optional<FollowedParticle>& before);

Extent extent_of(const Simulation& simulation);

}  // namespace motes
