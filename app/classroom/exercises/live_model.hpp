#pragma once

#include <memory>
#include <string>

#include "app/classroom/exercises/native_check.hpp"
#include "sim/core/model.hpp"

// A student's kernel as a model, which the window, `run` and `render` use like any other.
namespace motes::exercises {

// Throws InputError, saying why, unless this file could run live on this machine once it is right.
void require_runnable_live(const Submission& submission, const Machine& machine, int device);

// Checks as far as `check` does without timing, and gives the kernel if it passes.
CheckOptions live_check_options(const Machine& machine, int device);

// The scene that suits the exercise, under Motes's own model.
ScenePointer live_scene(const Exercise& exercise);

// An nbody kernel also suits the other gravity scenes whose bodies are generated.
bool suits(const Exercise& exercise, const Scene& scene);

// Those of Motes's own model that the kernel takes notice of.
Parameters live_parameters(const Exercise& exercise);

// Where a file of this language runs.
inline Backend backend_of(Language language) {
  return language == Language::cuda ? Backend::gpu : Backend::cpu;
}

// A model of the same family as that of `live_scene`, so that `with_model` swaps it in without a reset. It runs
// only in f32, on `backend_of` its language; anything else is an InputError when the simulation is configured.
// It is saved under the name of Motes's own model, so that no file ever refers to the student's code.
ModelPointer make_live_model(const std::shared_ptr<const CheckedKernel>& kernel, const std::string& name);

inline bool is_live_model(const Model& model) {
  return !model.saved_as.empty();
}

}  // namespace motes::exercises
