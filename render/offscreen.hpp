#pragma once

#include <memory>

#include "render/surface.hpp"

namespace motes {

// A current OpenGL context with no window on show: EGL where there is one, otherwise a hidden window.
class HeadlessContext {
 public:
  // Prefers the card that CUDA knows as `cuda_device`, then any other, then software. Throws gl::Error.
  explicit HeadlessContext(int cuda_device);
  ~HeadlessContext();
  HeadlessContext(const HeadlessContext&) = delete;
  HeadlessContext& operator=(const HeadlessContext&) = delete;

  [[nodiscard]] const gl::Info& info() const { return info_; }

 private:
  struct Handles;

  std::unique_ptr<Handles> handles_;
  gl::Info info_;
};

class Offscreen final : public Surface {
 public:
  // Throws InputError for a size beyond what OpenGL can draw here.
  Offscreen(gl::Size size, int cuda_device);

  [[nodiscard]] const gl::Info& info() const override { return context_.info(); }
  [[nodiscard]] gl::Size size() const override { return target_.size(); }
  [[nodiscard]] GLuint framebuffer() const override { return target_.framebuffer(); }

  // With nothing to swap, a frame ends when it is complete.
  void present() override { glFinish(); }

 private:
  HeadlessContext context_;
  gl::Target target_;
};

}  // namespace motes
