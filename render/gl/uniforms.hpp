#pragma once

#include <glm/mat4x4.hpp>
#include <glm/vec2.hpp>
#include <glm/vec4.hpp>
#include <span>

#include "render/gl/types.hpp"

namespace motes::gl {

// Takes a shader's uniforms by name: an OpenGL program does, and so does the web page's renderer. A name that
// the shader does not use is ignored.
class Uniforms {
 public:
  virtual ~Uniforms() = default;

  // Call it before setting any.
  virtual void use() const {}

  void set(const char* name, int value) const { set_integer(name, value); }
  void set(const char* name, float value) const { set_floats(name, &value, 1, 1); }
  void set(const char* name, Size size) const { set(name, glm::vec2(size.width, size.height)); }
  void set(const char* name, const glm::vec2& value) const { set_floats(name, &value.x, 2, 1); }
  void set(const char* name, const glm::vec3& value) const { set_floats(name, &value.x, 3, 1); }
  void set(const char* name, const glm::vec4& value) const { set_floats(name, &value.x, 4, 1); }
  void set(const char* name, const glm::mat4& value) const { set_floats(name, &value[0].x, 16, 1); }
  void set(const char* name, std::span<const glm::vec3> values) const {
    set_floats(name, &values.front().x, 3, static_cast<int>(values.size()));
  }
  void set(const char* name, std::span<const glm::vec4> values) const {
    set_floats(name, &values.front().x, 4, static_cast<int>(values.size()));
  }

 protected:
  Uniforms() = default;
  Uniforms(const Uniforms&) = default;
  Uniforms& operator=(const Uniforms&) = default;

 private:
  virtual void set_integer(const char* name, int value) const = 0;
  // `count` elements of `components` floats each.
  virtual void set_floats(const char* name, const float* values, int components, int count) const = 0;
};

}  // namespace motes::gl
