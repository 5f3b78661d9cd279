#pragma once

#include <cstddef>
#include <string>

// Faults for as long as the object lives. The linker and OpenGL's table of functions route the product's own
// calls through here, so the product has no switch for any of them.
namespace motes::test {

// None is real: a real fault of a kernel can stall the OpenGL of other programs too.
enum class Fault : unsigned char {
  host_memory,     // allocations of 256 kB or more fail
  device_memory,   // likewise, with pinned memory
  opengl_memory,   // likewise, for buffers
  registering,     // CUDA refuses OpenGL's buffers
  mapping,         // or to map them
  lost_gpu,        // from a wait for the GPU on, CUDA's calls give a sticky error
  launch_memory,   // a launch runs out of memory
  launch_refused,  // or fails with another error that is not sticky
  point_size,      // OpenGL reports the text as its largest point; `happened` says whether any point was drawn
  shader,          // those that contain the text do not compile
};

class Injected {
 public:
  // The first `spared` calls that would fail succeed; `most` fail.
  explicit Injected(Fault fault, int spared = 0, int most = 1 << 30, std::string text = "");
  ~Injected();
  Injected(const Injected&) = delete;
  Injected& operator=(const Injected&) = delete;

  [[nodiscard]] static bool happened();
};

// How many of the particle arrays and scratch buffers (motes::Buffer) exist now, on the host and on the GPU.
std::size_t live_buffers();

}  // namespace motes::test
