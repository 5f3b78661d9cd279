#include "render/point_passes.hpp"

#include <algorithm>
#include <limits>

namespace motes {
namespace {

GLuint groups_for(std::int64_t items, std::int64_t per_group) {
  return static_cast<GLuint>((items + per_group - 1) / per_group);
}

}  // namespace

void SpritePass::draw(const DrawParams& params, gl::Size size) const {
  program_.use();
  program_.set("view_projection", params.view_projection);
  program_.set("size", size);
  program_.set("focus_depth", params.focus_depth);
  program_.set("intensity", params.intensity);
  program_.set("radius", params.radius);
  program_.set("palette", params.palette);
  draw_points(params, vertex_array_);
}

void draw_points(const DrawParams& params, const gl::Object<gl::Kind::vertex_array>& vertex_array, int stride) {
  glEnable(GL_PROGRAM_POINT_SIZE);
  glBindVertexArray(vertex_array.name());
  glEnableVertexAttribArray(0);
  params.vertices->for_each(params.count, [&](GLuint buffer, std::int64_t /*first*/, std::int64_t count) {
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, stride * GLsizei{sizeof(ParticleVertex)}, nullptr);
    glDrawArrays(GL_POINTS, 0, static_cast<GLsizei>(count / stride));
  });
  // A vertex array would keep a deleted buffer's memory alive.
  glBindBuffer(GL_ARRAY_BUFFER, 0);
  glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, 0, nullptr);
  glDisableVertexAttribArray(0);
}

void SplatPass::draw(const DrawParams& params, const gl::Target& target) {
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, sums_.name());
  if (size_ != target.size()) {
    size_ = target.size();
    glBufferData(GL_SHADER_STORAGE_BUFFER, bytes_for(size_), nullptr, GL_DYNAMIC_COPY);
    glClearBufferData(GL_SHADER_STORAGE_BUFFER, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, nullptr);
  }
  // Chosen so that a sum fits in 32 bits even if every particle lands in one pixel.
  const std::int64_t headroom =
      std::numeric_limits<std::uint32_t>::max() / std::max<std::int64_t>(params.count, 1);
  const auto max_weight = static_cast<float>(std::min<std::int64_t>(headroom, 1 << 14));
  constexpr float max_depth_gain = 4;

  splat_.use();
  splat_.set("view_projection", params.view_projection);
  splat_.set("size", size_);
  splat_.set("focus_depth", params.focus_depth);
  splat_.set("weight", max_weight / max_depth_gain);
  splat_.set("max_depth_gain", max_depth_gain);
  splat_.set("high_contention", params.high_contention ? 1 : 0);
  splat_.set("bilinear", params.count <= 2 * size_.pixels() ? 1 : 0);
  params.vertices->for_each(params.count, [&](GLuint buffer, std::int64_t first, std::int64_t count) {
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
    splat_.set("first", static_cast<unsigned>(first));
    splat_.set("count", static_cast<unsigned>(count));
    glDispatchCompute(std::min(groups_for(count, 256), params.high_contention ? 2048U : 32'768U), 1, 1);
  });
  glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);

  resolve_.use();
  resolve_.set("intensity", params.intensity * max_depth_gain / max_weight);
  resolve_.set("palette", params.palette);
  target.bind_as_image();
  glDispatchCompute(groups_for(size_.width, 32), groups_for(size_.height, 8), 1);
  glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT |
                  GL_BUFFER_UPDATE_BARRIER_BIT);
}

}  // namespace motes
