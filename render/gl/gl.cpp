#include "render/gl/gl.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace motes::gl {
namespace {

std::string get_string(GLenum name) {
  const GLubyte* const text = glGetString(name);
  return text != nullptr ? reinterpret_cast<const char*>(text) : "unknown";
}

}  // namespace

void check(const char* operation) {
  const GLenum error = glGetError();
  if (error == GL_NO_ERROR) return;
  if (error == GL_OUT_OF_MEMORY) throw OutOfMemory(fmt::format("{}: OpenGL ran out of memory", operation));
  throw Error(fmt::format("{}: OpenGL error {:#06x}", operation, error));
}

void discard_errors() {
  // Bounded, because a lost context reports errors indefinitely.
  for (int errors = 0; errors < 8 && glGetError() != GL_NO_ERROR;) ++errors;
}

Info Info::load(void* (*find_function)(const char* name)) {
#ifdef GLAD_GL_H_
  const int loaded = gladLoadGL(reinterpret_cast<GLADloadfunc>(find_function));
#else
  const int loaded = gladLoadGLLoader(find_function);
#endif
  if (loaded == 0 || GLAD_GL_VERSION_3_3 == 0) throw Error("OpenGL 3.3 is not available");
  Info info{.vendor = get_string(GL_VENDOR),
            .renderer = get_string(GL_RENDERER),
            .version = get_string(GL_VERSION),
            .compute = GLAD_GL_VERSION_4_3 != 0};
  constexpr std::array software_names{"llvmpipe", "softpipe", "swiftshader", "software", "basic render"};
  const std::string renderer = lower_case(info.renderer);
  info.software = std::ranges::any_of(
      software_names, [&](const char* name) { return renderer.find(name) != std::string::npos; });
  GLint64 block = GLint64{1} << 27;
  if (info.compute) glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &block);
  info.max_storage_block_bytes = block;
  glGetIntegerv(GL_MAX_TEXTURE_SIZE, &info.max_texture_size);
  glGetQueryiv(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &info.timestamp_bits);
  GLint64 timestamp = 0;
  glGetInteger64v(GL_TIMESTAMP, &timestamp);
  if (timestamp == 0) info.timestamp_bits = 0;
  check("reading OpenGL's limits");
  return info;
}

GLuint create(Kind kind) {
  GLuint name = 0;
  switch (kind) {
    case Kind::buffer:
      glGenBuffers(1, &name);
      break;
    case Kind::texture:
      glGenTextures(1, &name);
      break;
    case Kind::framebuffer:
      glGenFramebuffers(1, &name);
      break;
    case Kind::vertex_array:
      glGenVertexArrays(1, &name);
      break;
    case Kind::query:
      glGenQueries(1, &name);
      break;
    case Kind::program:
      name = glCreateProgram();
      break;
  }
  if (name == 0) throw Error("OpenGL could not create an object");
  return name;
}

void destroy(Kind kind, GLuint name) noexcept {
  switch (kind) {
    case Kind::buffer:
      glDeleteBuffers(1, &name);
      break;
    case Kind::texture:
      glDeleteTextures(1, &name);
      break;
    case Kind::framebuffer:
      glDeleteFramebuffers(1, &name);
      break;
    case Kind::vertex_array:
      glDeleteVertexArrays(1, &name);
      break;
    case Kind::query:
      glDeleteQueries(1, &name);
      break;
    case Kind::program:
      glDeleteProgram(name);
      break;
  }
}

void bind_texture(unsigned unit, const Object<Kind::texture>& texture, GLenum type) {
  glActiveTexture(GL_TEXTURE0 + unit);
  glBindTexture(type, texture.name());
}

Target::Target(Size size, Format format, Depth depth) : size_(size), format_(format) {
  const auto attach = [&](GLuint name, GLenum attachment, GLenum internal_format, GLenum channels,
                          GLint filter) {
    glBindTexture(GL_TEXTURE_2D, name);
    glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(internal_format), size.width, size.height, 0, channels,
                 GL_FLOAT, nullptr);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glFramebufferTexture2D(GL_FRAMEBUFFER, attachment, GL_TEXTURE_2D, name, 0);
  };
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer());
  attach(texture(), GL_COLOR_ATTACHMENT0, static_cast<GLenum>(format), GL_RGBA, GL_LINEAR);
  if (depth == Depth::attached)
    attach(depth_.emplace().name(), GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT, GL_NEAREST);
  check("creating a render target");
  if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
    throw Error(fmt::format("OpenGL cannot create a render target of {}x{}", size.width, size.height));
  }
}

void Target::bind_framebuffer() const {
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer());
  set_viewport({0, 0, size_});
}

void Target::blit(const Rect& area) const {
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer());
  glBlitFramebuffer(0, 0, size_.width, size_.height, area.x, area.y, area.x + area.size.width,
                    area.y + area.size.height, GL_COLOR_BUFFER_BIT,
                    area.size == size_ ? GL_NEAREST : GL_LINEAR);
}

void Target::clear(float red, float green, float blue) const {
  bind_framebuffer();
  glClearColor(red, green, blue, 0);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

void Target::clear_depth() const {
  bind_framebuffer();
  glClear(GL_DEPTH_BUFFER_BIT);
}

void Target::bind_as_image() const {
  glBindImageTexture(0, texture(), 0, GL_FALSE, 0, GL_WRITE_ONLY, static_cast<GLenum>(format_));
}

void Target::upload(const void* texels, int row_length) const {
  bind_texture(0);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, row_length);
  const auto copy = [&](GLenum channels, GLenum type) {
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size_.width, size_.height, channels, type, texels);
  };
  if (format_ == Format::r32f) copy(GL_RED, GL_FLOAT);
  if (format_ == Format::rgb8) copy(GL_RGB, GL_UNSIGNED_BYTE);
  if (format_ == Format::rgba8) copy(GL_RGBA, GL_UNSIGNED_INT_8_8_8_8_REV);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
}

void Target::read(float* pixels, int channels) const {
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer());
  glReadPixels(0, 0, size_.width, size_.height, channels == 3 ? GL_RGB : GL_RGBA, GL_FLOAT, pixels);
}

}  // namespace motes::gl
