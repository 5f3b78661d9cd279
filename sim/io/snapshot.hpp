#pragma once

#include "sim/core/scene.hpp"
#include "sim/core/state.hpp"
#include "sim/io/file.hpp"
#include "sim/io/input.hpp"

// A scene and its whole state, bit for bit. docs/files.md has the layout.
namespace motes {

inline constexpr std::string_view snapshot_signature = "MOTESNAP";

// The scene starts from the stored state. Throws InputError.
Scene read_snapshot(std::string_view name, Input& input);

void write_snapshot(AtomicFile& file, const Setup& setup, const Viewpoint& viewpoint, const State& state);

}  // namespace motes
