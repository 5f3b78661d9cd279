#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "sim/core/scene.hpp"

namespace motes {

using ScenePointer = std::shared_ptr<const Scene>;

// The default comes first.
std::vector<ScenePointer> builtin_scenes();

// Throws InputError, listing the valid names.
ScenePointer find_scene(std::span<const ScenePointer> scenes, std::string_view name);

// The same scene under another model of its family; otherwise an InputError.
void change_model(Scene& scene, const Model& model);
ScenePointer with_model(const ScenePointer& scene, const Model& model);

// A running simulation takes it without starting again.
Setup with_model(Setup setup, const Model& model);

// With the scene's own parameters, precision and seed. `count` is for a scene that has none of its own.
Setup make_setup(const ScenePointer& scene, std::int64_t count, const Path& path);

}  // namespace motes
