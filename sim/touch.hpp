#pragma once

#include <optional>

#include "sim/core/model.hpp"

// The hand, the particles' own colours, and finding one particle among all, on whichever processor holds them.
// Only the answer leaves the GPU.
namespace motes {

void apply_hand(const StepContext& context, const Hand& hand);

void apply_tint(const StepContext& context, RecordRanges ranges, const Tint& tint);

// The particle's id. Nothing if none is in front of the ray.
std::optional<std::int64_t> pick_particle(const StepContext& context, const Ray& ray);

// Where in the state the particle with this id is now.
std::int64_t place_of_particle(const StepContext& context, std::int64_t id);

[[nodiscard]] bool positions_are_finite(const StepContext& context);

namespace cuda {

template <class T>
void touch_all(const StepContext& context, const Task& task, const Touch<T>& touch);

void tint_all(const StepContext& context, RecordRanges ranges, const Tint& tint);

template <class Key>
std::uint64_t least_key(const StepContext& context, const Key& key);

}  // namespace cuda
}  // namespace motes
