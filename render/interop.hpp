#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "render/gl.hpp"
#include "sim/base/error.hpp"
#include "sim/device/gpu.hpp"

// CUDA's access to OpenGL's buffers. interop.cpp implements it, or interop_absent.cpp without CUDA.
// Everything here runs on the thread whose context is current.
namespace motes {

// CUDA may well go on, with copies.
struct InteropRefused : GpuError {
  using GpuError::GpuError;
};

// The CUDA device that drives the current context, if any does.
std::optional<int> cuda_device_of_context();

// Shares a small buffer to see whether it can be done.
std::optional<Limitation> try_interop(const gl::Info& info, int device);

class Interop {
 public:
  explicit Interop(int device);
  ~Interop();
  Interop(const Interop&) = delete;
  Interop& operator=(const Interop&) = delete;

  [[nodiscard]] int device() const { return device_; }
  [[nodiscard]] std::size_t size() const;
  void add(GLuint buffer);
  void keep_first(std::size_t buffers);

  // Both wait for completion. OpenGL must leave the buffers alone in between, and loses their contents.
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
