#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "sim/base/error.hpp"

// The types that need no header of OpenGL's, so that the web page can use them too.
namespace motes::gl {

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Size {
  int width = 0;
  int height = 0;

  [[nodiscard]] std::int64_t pixels() const { return std::int64_t{width} * height; }
  bool operator==(const Size&) const = default;
};

// In pixels, from a framebuffer's lower left corner.
struct Rect {
  int x = 0;
  int y = 0;
  Size size;
};

struct Info {
  std::string vendor;
  std::string renderer;
  std::string version;
  bool software = false;
  bool compute = false;  // OpenGL 4.3
  std::int64_t max_storage_block_bytes = 0;
  int max_texture_size = 0;
  int timestamp_bits = 0;  // 0 where timestamp queries do not work, as on macOS

  // Loads the functions of the current context.
  static Info load(void* (*find_function)(const char* name));
};

}  // namespace motes::gl

namespace motes {

// Only interop has failed: CUDA may still work, with copies through host memory.
struct InteropError : GpuError {
  using GpuError::GpuError;
};

}  // namespace motes
