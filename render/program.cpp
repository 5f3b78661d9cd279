#include "render/program.hpp"

#include <fmt/format.h>

#include <array>

#include "embedded/shaders.hpp"

namespace motes::gl {
namespace {

GLenum stage_of(std::string_view file) {
  if (file.ends_with(".vert")) return GL_VERTEX_SHADER;
  return file.ends_with(".frag") ? GL_FRAGMENT_SHADER : GL_COMPUTE_SHADER;
}

}  // namespace

Program::Program(std::initializer_list<std::string_view> files) {
  std::array<char, 4096> log{};
  GLint succeeded = GL_FALSE;
  for (const std::string_view file : files) {
    const std::string_view source = bytes_of(embedded::shaders(), file);
    const char* const text = source.data();
    const auto length = static_cast<GLint>(source.size());
    const GLuint shader = glCreateShader(stage_of(file));
    glShaderSource(shader, 1, &text, &length);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &succeeded);
    glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    glAttachShader(program_.name(), shader);
    glDeleteShader(shader);  // it now lives as long as the program
    if (succeeded == GL_FALSE) throw Error(fmt::format("the shader {} does not compile: {}", file, log.data()));
  }
  glLinkProgram(program_.name());
  glGetProgramiv(program_.name(), GL_LINK_STATUS, &succeeded);
  glGetProgramInfoLog(program_.name(), log.size(), nullptr, log.data());
  if (succeeded == GL_FALSE)
    throw Error(fmt::format("the shader {} does not link: {}", *std::rbegin(files), log.data()));
  check("building a shader");
}

}  // namespace motes::gl
