#pragma once

#include <initializer_list>
#include <string_view>

#include "render/gl/gl.hpp"
#include "render/gl/uniforms.hpp"
#include "sim/base/embedded.hpp"

namespace motes::gl {

// A file of shaders/, by its name without its folder.
EmbeddedFile shader_file(std::string_view name);

class Program final : public Uniforms {
 public:
  // Compiles and links files from shaders/; each extension selects the stage. Throws Error with the compiler's
  // log.
  Program(std::initializer_list<std::string_view> files, const EmbeddedFile& body = {});

  void use() const override { glUseProgram(program_.name()); }

  using Uniforms::set;
  void set(const char* name, unsigned value) const { glUniform1ui(find(name), value); }

 private:
  void set_integer(const char* name, int value) const override { glUniform1i(find(name), value); }
  void set_floats(const char* name, const float* values, int components, int count) const override {
    if (components == 1) glUniform1fv(find(name), count, values);
    if (components == 2) glUniform2fv(find(name), count, values);
    if (components == 3) glUniform3fv(find(name), count, values);
    if (components == 4) glUniform4fv(find(name), count, values);
    if (components == 16) glUniformMatrix4fv(find(name), count, GL_FALSE, values);
  }
  [[nodiscard]] GLint find(const char* name) const { return glGetUniformLocation(program_.name(), name); }

  Object<Kind::program> program_;
};

}  // namespace motes::gl
