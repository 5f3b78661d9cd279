#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "sim/device/backend.hpp"

namespace motes {

enum class Transfer : std::uint8_t { interop, pinned, pageable, round_trip, fused };
enum class Precision : std::uint8_t { f32, f64 };

inline constexpr std::array<std::string_view, 5> transfer_names{"interop", "pinned", "pageable", "round-trip",
                                                                "fused"};
inline constexpr std::array<std::string_view, 2> precision_names{"f32", "f64"};

inline std::string_view name_of(Transfer mode) {
  return transfer_names.at(static_cast<std::size_t>(mode));
}
inline std::string_view name_of(Precision precision) {
  return precision_names.at(static_cast<std::size_t>(precision));
}

inline std::size_t size_of(Precision precision) {
  return precision == Precision::f64 ? sizeof(double) : sizeof(float);
}

// Whether a GPU backend has this mode at all. The machine and the model may limit it further.
inline bool has_transfer(Backend backend, Transfer mode) {
  if (mode == Transfer::interop || mode == Transfer::fused) return backend->has_interop;
  return mode != Transfer::pinned || backend->has_pinned_memory;
}

// Where a step is computed and how its vertices reach OpenGL. It never changes the physics.
struct ExecutionConfig {
  Backend backend = Backend::cpu;
  Transfer transfer = Transfer::interop;  // gpu only
  int threads = 1;                        // cpu only
  int device = 0;                         // gpu only: its number among those of the backend
  int block_size = 256;                   // gpu only
  int steps_per_transfer = 1;             // the steps between upload and download in round-trip mode
  bool stage_timers = true;               // off only to measure the overhead of CUDA events and OpenGL queries
  bool graphs = true;                     // off to launch and time every kernel by itself

  [[nodiscard]] bool on_gpu() const { return backend->is_gpu; }
  [[nodiscard]] std::shared_ptr<Device> open_device() const { return backend->open(device); }
  [[nodiscard]] bool uses(Transfer mode) const { return on_gpu() && transfer == mode; }
  [[nodiscard]] bool needs_interop() const { return uses(Transfer::interop) || uses(Transfer::fused); }
  [[nodiscard]] int stepping_threads() const { return backend == Backend::cpu ? threads : 1; }
  bool operator==(const ExecutionConfig&) const = default;
};

}  // namespace motes
