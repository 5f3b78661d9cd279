#include "render/water/water_volume.hpp"

#include <algorithm>

namespace motes {
namespace {

constexpr double max_volume_voxels = 12e6;
constexpr unsigned first_volume_unit = 4;

}  // namespace

WaterVolume::WaterVolume(bool compute)
    : compute_(compute),
      deposit_(compute ? gl::Program{"water_deposit.comp"}
                       : gl::Program{"water_deposit.vert", "water_deposit.frag"}),
      blur_("water_blur.glsl", compute),
      downsample_("water_downsample.glsl", compute) {}

void WaterVolume::resize(glm::ivec3 counts) {
  levels_.clear();
  for (glm::vec4& grid : grids_) {
    const int per_row = std::clamp(static_cast<int>(std::sqrt(counts.y * counts.z / counts.x)), 1, counts.y);
    grid = {counts, per_row};
    levels_.emplace_back(gl::Size{counts.x * per_row, counts.z * ((counts.y + per_row - 1) / per_row)},
                         gl::Format::rgba16f);
    counts = (counts + 1) / 2;
  }
  if (!compute_) {
    blended_.fit(levels_[0].size());
    return;
  }
  sums_.allocate(sums_bytes(), gl::Usage::dynamic_copy);
  gl::check("allocating the water's volume");
}

void WaterVolume::deposit(const ContainerView& view) {
  const glm::ivec3 counts = view.voxel_counts(max_volume_voxels);
  if (counts != glm::ivec3(grids_[0])) resize(counts);
  if (compute_) (clear_ ? *clear_ : clear_.emplace()).run(sums_, sums_bytes());
  view.bind(deposit_);
  deposit_.set("grids", grids_);
  const glm::vec3 share = 2 * view.radius * glm::vec3(counts) / view.sides();
  deposit_.set("weight", share.x * share.y * share.z);
  if (compute_) {
    view.params.vertices->for_each(view.params.count,
                                   [&](const gl::Buffer& buffer, std::int64_t /*first*/, std::int64_t count) {
                                     buffer.bind(0);
                                     deposit_.set("count", static_cast<unsigned>(count));
                                     gl::dispatch(std::min<std::int64_t>(gl::groups_for(count, 256), 32'768));
                                   });
    gl::Buffer::unbind(0);
    gl::buffer_barrier();
    return;
  }
  blended_.clear();
  deposit_.set("size", blended_.size());
  const gl::Blending blending(gl::Blend::add);
  for (const int side : {0, 1}) {
    deposit_.set("side", side);
    view.params.vertices->draw(view.params.count);
  }
}

void WaterVolume::filter(const ContainerView& view, const ShapeTextures& shapes) const {
  view.bind(blur_.use());
  blur_.use().set("grids", grids_);
  shapes.bind(blur_.use());
  blended_.bind_texture(0);
  blur_.run(levels_[0]);
  const gl::Program& downsample = downsample_.use();
  for (std::size_t level = 1; level < levels_.size(); ++level) {
    downsample.set("source_grid", grids_.at(level - 1));
    downsample.set("target_grid", grids_.at(level));
    levels_[level - 1].bind_texture(0);
    downsample_.run(levels_[level]);
  }
}

void WaterVolume::bind(const gl::Program& program) const {
  program.set("grids", grids_);
  for (unsigned level = 0; const char* name : {"fine_volume", "smooth_volume", "coarse_volume"}) {
    program.set(name, static_cast<int>(first_volume_unit + level));
    levels_[level].bind_texture(first_volume_unit + level);
    ++level;
  }
}

}  // namespace motes
