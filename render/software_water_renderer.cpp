#include "render/software_water_renderer.hpp"

namespace motes {

const gl::Target& SoftwareWaterRenderer::draw(const ContainerView& view, const Lines& cells) {
  image_.fit(view.size);
  timer_->time({Stage::draw, "particles"}, [&] { build_mesh(view); });
  timer_->time({Stage::draw, "caustics"}, [&] {
    depths_.fit({grid_.counts().x, grid_.counts().y});
    depths_.bind_texture(0);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, grid_.counts().x, grid_.counts().y, GL_RED, GL_FLOAT,
                    grid_.depths().data());
    light_.draw(view, depths_);
  });
  timer_->time({Stage::draw, "scenery"}, [&] {
    scenery_.build(view.displayed);
    image_.clear();
    light_.bind(view, studio_);
    glBindVertexArray(empty_array_.name());
    constexpr int rows = 24;
    constexpr int columns = 40;
    studio_.set("quads", gl::Size{columns, rows});
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 2 * (columns + 1), rows);
  });
  // Nearest first, as far as possible, so that the depth test spares the shading of what is hidden.
  glEnable(GL_DEPTH_TEST);
  glEnable(GL_CULL_FACE);
  timer_->time({Stage::draw, "water surface"}, [&] { draw_mesh(view); });
  timer_->time({Stage::draw, "solids"}, [&] {
    light_.bind(view, solids_);
    scenery_.draw(Scenery::Part::solids);
  });
  glDisable(GL_CULL_FACE);
  timer_->time({Stage::draw, "spray"}, [&] {
    draw_translucent(view);
    cells.draw(view.params.view_projection * view.container_transform);
  });
  glDisable(GL_DEPTH_TEST);
  return image_;
}

void SoftwareWaterRenderer::build_mesh(const ContainerView& view) {
  constexpr double max_voxels = 100'000;
  grid_.reset(view.walls, view.voxel_counts(max_voxels), 2 * view.radius);
  view.params.vertices->for_each(
      view.params.count, [&](GLuint buffer, std::int64_t /*first*/, std::int64_t count) {
        glBindBuffer(GL_ARRAY_BUFFER, buffer);
        const auto* const particles = static_cast<const ParticleVertex*>(glMapBufferRange(
            GL_ARRAY_BUFFER, 0, count * std::int64_t{sizeof(ParticleVertex)}, GL_MAP_READ_BIT));
        if (particles == nullptr) throw gl::Error("cannot map a vertex buffer for reading");
        grid_.deposit({particles, static_cast<std::size_t>(count)});
        glUnmapBuffer(GL_ARRAY_BUFFER);
      });
  grid_.filter();
  mesh_.build(grid_, view.local_eye);

  glBindVertexArray(mesh_array_.name());
  glBindBuffer(GL_ARRAY_BUFFER, vertices_.name());
  glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(mesh_.vertices().size_bytes()), mesh_.vertices().data(),
               GL_STREAM_DRAW);
  gl::set_float_attributes({3, 3, 4});
  glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices_.name());
  glBufferData(GL_ELEMENT_ARRAY_BUFFER, static_cast<GLsizeiptr>(mesh_.indices().size_bytes()),
               mesh_.indices().data(), GL_STREAM_DRAW);
}

void SoftwareWaterRenderer::draw_mesh(const ContainerView& view) const {
  light_.bind(view, water_);
  glBindVertexArray(mesh_array_.name());
  glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(mesh_.indices().size()), GL_UNSIGNED_INT, nullptr);
}

void SoftwareWaterRenderer::draw_translucent(const ContainerView& view) const {
  glEnable(GL_BLEND);
  glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
  glDepthMask(GL_FALSE);
  view.bind(panes_);
  scenery_.draw(Scenery::Part::panes);
  view.bind(spray_);
  draw_points(view.params, empty_array_);
  view.bind(glass_);
  scenery_.draw(Scenery::Part::glass);
  glDepthMask(GL_TRUE);
  glDisable(GL_BLEND);
}

}  // namespace motes
