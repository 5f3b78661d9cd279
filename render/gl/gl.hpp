#pragma once

#if __has_include(<glad/gl.h>)
#include <glad/gl.h>
#else
#include <glad/glad.h>
#endif

#include <cstdint>
#include <optional>
#include <utility>

#include "render/gl/types.hpp"

// RAII wrappers for OpenGL objects. Their context must be current whenever they are used or destroyed.
namespace motes::gl {

// Throws Error, or OutOfMemory, if OpenGL has recorded an error.
void check(const char* operation);
void discard_errors();

// Waits for all commands so far, or only submits them.
inline void finish() {
  glFinish();
}
inline void flush() {
  glFlush();
}

inline void set_viewport(const Rect& area) {
  glViewport(area.x, area.y, area.size.width, area.size.height);
}

enum class Kind : std::uint8_t { buffer, texture, framebuffer, vertex_array, query, program };

GLuint create(Kind kind);
void destroy(Kind kind, GLuint name) noexcept;

template <Kind Of>
class Object {
 public:
  Object() : name_(create(Of)) {}
  ~Object() {
    if (name_ != 0) destroy(Of, name_);
  }
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  Object(Object&& other) noexcept : name_(std::exchange(other.name_, 0)) {}
  Object& operator=(Object&& other) noexcept {
    std::swap(name_, other.name_);
    return *this;
  }

  [[nodiscard]] GLuint name() const { return name_; }

 private:
  GLuint name_;
};

void bind_texture(unsigned unit, const Object<Kind::texture>& texture, GLenum type = GL_TEXTURE_2D);

// NOLINTNEXTLINE(performance-enum-size): the values are OpenGL's
enum class Format : GLenum {
  r8 = GL_R8,
  r32f = GL_R32F,
  rg32f = GL_RG32F,
  rg32ui = GL_RG32UI,
  rgb8 = GL_RGB8,
  rgba8 = GL_RGBA8,
  rgba16 = GL_RGBA16,
  rgba16f = GL_RGBA16F,
  rgba32f = GL_RGBA32F,
};

// A render target: a framebuffer with a colour texture and, optionally, a depth texture.
class Target {
 public:
  enum class Depth : std::uint8_t { none, attached };

  Target(Size size, Format format, Depth depth = Depth::none);

  // Reallocates, losing the contents, if the size is another.
  void fit(Size size) {
    if (size != size_) *this = Target(size, format_, depth_ ? Depth::attached : Depth::none);
  }

  void bind_framebuffer() const;
  void bind_texture(unsigned unit) const { gl::bind_texture(unit, texture_); }
  void bind_depth_texture(unsigned unit) const { gl::bind_texture(unit, depth_.value()); }
  void bind_as_image() const;  // to image unit 0, for a compute shader to write
  void blit(Size size) const { blit(Rect{0, 0, size}); }
  void blit(const Rect& area) const;  // to the bound framebuffer, stretched to fit
  void clear(float red = 0, float green = 0, float blue = 0) const;  // also binds it for drawing
  void clear_depth() const;                                          // likewise

  // The texels have the target's format, which must be r32f, rgb8 or rgba8. Rows are `row_length` texels apart.
  void upload(const void* texels, int row_length) const;
  // Reads three or four floats per pixel.
  void read(float* pixels, int channels) const;

  [[nodiscard]] Size size() const { return size_; }
  [[nodiscard]] GLuint texture() const { return texture_.name(); }
  [[nodiscard]] GLuint framebuffer() const { return framebuffer_.name(); }

 private:
  Size size_;
  Format format_;
  Object<Kind::texture> texture_;
  std::optional<Object<Kind::texture>> depth_;
  Object<Kind::framebuffer> framebuffer_;
};

}  // namespace motes::gl
