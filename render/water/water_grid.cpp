#include "render/water/water_grid.hpp"

#include <algorithm>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "render/scenery/scenery_geometry.hpp"
#include "render/view/camera.hpp"

namespace motes {
namespace {

// Calls `use(voxel, weight)` for the eight voxels around `place`.
template <class Use>
void for_trilinear(glm::vec3 place, const Use& use) {
  const glm::ivec3 first = glm::floor(place);
  const glm::vec3 fraction = place - glm::vec3(first);
  for (const int z : {0, 1}) {
    for (const int y : {0, 1}) {
      for (const int x : {0, 1}) {
        const glm::vec3 weights = glm::abs(glm::vec3(1 - x, 1 - y, 1 - z) - fraction);
        use(first + glm::ivec3(x, y, z), weights.x * weights.y * weights.z);
      }
    }
  }
}

}  // namespace

std::size_t WaterGrid::index_of(glm::ivec3 voxel) const {
  voxel = glm::clamp(voxel, glm::ivec3(0), counts_ - 1);
  return (static_cast<std::size_t>(voxel.z) * counts_.y + voxel.y) * counts_.x + voxel.x;
}

void WaterGrid::reset(const Walls<double>& walls, glm::ivec3 counts, float spacing) {
  walls_ = walls;
  counts_ = counts;
  low_ = to_glm(walls.low);
  voxel_size_ = to_glm(walls.high - walls.low) / glm::vec3(counts);
  const glm::vec3 share = spacing / voxel_size_;
  weight_ = share.x * share.y * share.z;
  sums_.assign(index_of(counts) + 1, glm::vec3(0));
}

void WaterGrid::deposit(std::span<const ParticleVertex> particles) {
  for (const ParticleVertex& particle : particles) {
    const glm::vec3 place = (glm::vec3(particle.x, particle.y, particle.z) - low_) / voxel_size_ - 0.5F;
    if (!std::isfinite(place.x + place.y + place.z + particle.packed_colour)) continue;
    const float foam = std::max(2 * glm::fract(particle.packed_colour) - 1, 0.0F);
    const glm::vec3 amount = weight_ * glm::vec3(1, foam, 0);
    for_trilinear(glm::clamp(place, glm::vec3(0), glm::vec3(counts_)),
                  [&](glm::ivec3 voxel, float weight) { sums_[index_of(voxel)] += weight * amount; });
  }
}

// A binomial filter, 1 2 1, along each axis.
void WaterGrid::blur() {
  scratch_.resize(sums_.size());
  std::size_t stride = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const std::size_t span = stride * counts_[axis];
    for (std::size_t first = 0; first < sums_.size(); first += span) {
      for (std::size_t k = 0; k < span; ++k) {
        const std::size_t i = first + k;
        scratch_[i] = 0.5F * sums_[i] +
                      0.25F * (sums_[k >= stride ? i - stride : i] + sums_[k + stride < span ? i + stride : i]);
      }
    }
    std::swap(sums_, scratch_);
    stride = span;
  }
}

// Near a solid the density is divided by the fraction of the filter that is outside it, or the surface would
// curve away from the solid.
void WaterGrid::filter() {
  blur();
  const float filter_radius = 0.6F * (voxel_size_.x + voxel_size_.y + voxel_size_.z);
  voxels_.resize(sums_.size());
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    const auto index = static_cast<int>(i);
    const glm::vec3 voxel(index % counts_.x, index / counts_.x % counts_.y, index / (counts_.x * counts_.y));
    const glm::vec3 centre = low_ + (voxel + 0.5F) * voxel_size_;
    glm::vec3& sum = sums_[i];
    sum.z = 1;
    for (int k = 0; k < walls_.solid_count; ++k) {
      const Solid<double>& solid = walls_.solids[k];
      const Vec3d point{centre.x, centre.y, centre.z};
      if (largest_of(beyond_faces(point - solid.centre, solid.bounds)) > filter_radius) continue;
      const double distance = gap_to<double>(solid, point, filter_radius).distance;
      const auto within = [&](double limit) {
        return glm::smoothstep(-filter_radius, filter_radius, static_cast<float>(limit));
      };
      // The filter may reach right through a thin shape.
      sum.z *= within(distance) +
               (solid.shape != nullptr ? 1 - within(distance + thinnest_side(*solid.shape) * solid.size) : 0);
    }
    voxels_[i] = {sum.x / std::max(sum.z, 0.15F), sum.y / std::max(sum.x, 0.05F)};
  }
  blur();
  blur();
  depths_.assign(static_cast<std::size_t>(counts_.x) * counts_.y, 0);
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    voxels_[i].smooth = sums_[i].x / std::max(sums_[i].z, 0.05F);
    depths_[i % depths_.size()] += glm::smoothstep(0.05F, 0.8F, voxels_[i].smooth) * sums_[i].z * voxel_size_.z;
  }
}

glm::vec3 WaterGrid::clear_of_plates(glm::vec3 position) const {
  for (const Solid<double>& solid : std::span(walls_.solids, static_cast<std::size_t>(walls_.solid_count))) {
    if (solid.form != Form::plane || is_beach(solid)) continue;
    const glm::vec3 normal = to_glm(solid.normal);
    position -= normal * std::min(glm::dot(position - to_glm(solid.centre), normal), 0.0F);
  }
  return position;
}

WaterGrid::Voxel WaterGrid::sample(glm::vec3 place) const {
  Voxel sum;
  for_trilinear(place, [&](glm::ivec3 voxel, float weight) {
    const Voxel& one = at(voxel);
    sum = {sum.density + weight * one.density, sum.foam + weight * one.foam, sum.smooth + weight * one.smooth};
  });
  return sum;
}

}  // namespace motes
