#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "render/gl.hpp"

namespace motes::gl {

// Sends main memory to a buffer at nearly the bus's speed. glBufferSubData manages a tenth of it, because one
// thread copies everything first, and that would be charged unfairly to every path but interop. Here several
// threads fill one slot of mapped memory while the GPU fetches the others.
class Uploader {
 public:
  explicit Uploader(const Info& info);
  ~Uploader();
  Uploader(const Uploader&) = delete;
  Uploader& operator=(const Uploader&) = delete;

  // The bytes have been read when it returns, and may still be on their way.
  void upload(GLuint buffer, std::span<const std::byte> bytes, int threads);

 private:
  static constexpr std::size_t slot_bytes = std::size_t{8} << 20U;

  Object<Kind::buffer> staging_;
  std::byte* mapped_ = nullptr;  // null where OpenGL cannot keep a buffer mapped, or is software
  std::array<GLsync, 3> fetched_{};
  std::size_t next_slot_ = 0;
};

}  // namespace motes::gl
