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

// An image in the current context.
class Canvas final : public Surface {
 public:
  // Throws InputError for a size beyond what OpenGL can draw here.
  Canvas(gl::Size size, const gl::Info& info);

  [[nodiscard]] const gl::Info& info() const override { return *info_; }
  [[nodiscard]] gl::Size size() const override { return target_.size(); }
  [[nodiscard]] GLuint framebuffer() const override { return target_.framebuffer(); }

  // With nothing to swap, a frame ends when it is complete.
  void present() override { glFinish(); }

 private:
  const gl::Info* info_;
  gl::Target target_;
};

// An image with a context of its own.
class Offscreen final : public Surface {
 public:
  Offscreen(gl::Size size, int cuda_device) : context_(cuda_device), canvas_(size, context_.info()) {}

  [[nodiscard]] const gl::Info& info() const override { return canvas_.info(); }
  [[nodiscard]] gl::Size size() const override { return canvas_.size(); }
  [[nodiscard]] GLuint framebuffer() const override { return canvas_.framebuffer(); }
  void present() override { canvas_.present(); }

 private:
  HeadlessContext context_;
  Canvas canvas_;
};

}  // namespace motes
