#pragma once

#include <algorithm>

#include "render/gl/buffer.hpp"
#include "render/gl/draw.hpp"
#include "render/gl/program.hpp"

namespace motes::gl {

// Zeroes a storage buffer with a compute shader. A driver may give glClearBufferSubData to the raster units, of
// which a data-centre GPU has very few.
class ClearPass {
 public:
  // It leaves the buffer at binding 1, and changes the current program.
  void run(const Buffer& buffer, std::int64_t bytes) const {
    buffer.bind(1);
    program_.use();
    program_.set("count", static_cast<unsigned>(bytes / 4));
    dispatch(std::min<std::int64_t>(groups_for(bytes / 4, 256), 4096));
    buffer_barrier();
  }

 private:
  Program program_{"clear.comp"};
};

}  // namespace motes::gl
