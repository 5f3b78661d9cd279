#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "render/gl/buffer.hpp"
#include "sim/base/error.hpp"
#include "sim/device/device.hpp"

// CUDA-OpenGL interop for buffers: implemented in interop.cpp, or in interop_absent.cpp in a build without
// CUDA. Call everything here from the thread whose OpenGL context is current.
namespace motes {

// The CUDA device that drives the current context, if any does.
std::optional<int> cuda_device_of_context();

// Tests interop by registering and mapping a small buffer. Returns the reason if that fails.
std::optional<Limitation> try_interop(const gl::Info& info, int device);

class Interop {
 public:
  explicit Interop(int device);
  ~Interop();
  Interop(const Interop&) = delete;
  Interop& operator=(const Interop&) = delete;

  [[nodiscard]] int device() const { return device_; }
  [[nodiscard]] std::size_t size() const;
  void add(const gl::Buffer& buffer);
  void unregister_from(std::size_t first);  // that buffer and all later ones

  // Both wait for completion. OpenGL must not use the buffers while they are mapped, and mapping discards their
  // contents.
  std::vector<void*> map();
  void unmap();
  [[nodiscard]] bool mapped() const { return mapped_; }

 private:
  struct Handles;

  int device_;
  bool mapped_ = false;
  std::unique_ptr<Handles> handles_;
};

}  // namespace motes
