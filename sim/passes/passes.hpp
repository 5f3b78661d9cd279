#pragma once

#include <optional>

#include "sim/core/model.hpp"

// The hand, the particles' own colours, and finding one particle among all, on whichever processor holds them.
// Only the answer leaves the GPU.
namespace motes {

void apply_mouse_force(const StepContext& context, const MouseForce& mouse_force);

void apply_file_colours(const StepContext& context, VertexRanges ranges, const FileColours& colours);

// The particle's id. Nothing if none is in front of the ray.
std::optional<std::int64_t> pick_particle(const StepContext& context, const Ray& ray);

// Where in the state the particle with this id is now.
std::int64_t index_of_particle(const StepContext& context, std::int64_t id);

[[nodiscard]] bool positions_are_finite(const StepContext& context);

namespace cuda {

template <class T>
void apply_impulse(const StepContext& context, const Task& task, const MouseImpulse<T>& impulse);

void write_file_colours(const StepContext& context, VertexRanges ranges, const FileColours& colours);

template <class Key>
std::uint64_t argmin(const StepContext& context, const Key& key);

}  // namespace cuda
}  // namespace motes
