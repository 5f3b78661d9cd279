#include "sim/models/grid/walls.hpp"

#include <map>

#include "sim/core/mesh.hpp"

namespace motes::grid {
namespace {

// How the device's memory starts. The distance fields follow.
struct DeviceShapes {
  SolidShape<float> f32[Walls<float>::max_solids];
  SolidShape<double> f64[Walls<double>::max_solids];
};

}  // namespace

void WallCache::upload(const ScenePointer& scene) {
  const std::vector<MovingSolid>& solids = scene->physics.container.value().solids;
  std::map<const SolidMesh*, std::size_t> offsets;
  std::size_t bytes = 0;
  for (const MovingSolid& solid : solids) {
    if (solid.geometry) bytes = std::max(bytes, sizeof(DeviceShapes));
    if (solid.mesh && offsets.emplace(solid.mesh.get(), bytes).second)
      bytes += std::span(solid.mesh->distances).size_bytes();
  }
  uploaded_ = nullptr;
  if (bytes > 0) {
    storage_.fit(MemorySpace::device, bytes);
    for (const auto& [mesh, offset] : offsets) {
      copy_bytes(storage_.data() + offset, MemorySpace::device, mesh->distances.data(), MemorySpace::pageable,
                 std::span(mesh->distances).size_bytes());
    }
    DeviceShapes shapes;
    for (std::size_t k = 0; k < solids.size(); ++k) {
      if (!solids[k].geometry) continue;
      shapes.f32[k] = solids[k].geometry->f32;
      shapes.f64[k] = solids[k].geometry->f64;
      if (!solids[k].mesh) continue;
      shapes.f32[k].field.values = shapes.f64[k].field.values =
          reinterpret_cast<const float*>(storage_.data() + offsets.at(solids[k].mesh.get()));
    }
    copy_bytes(storage_.data(), MemorySpace::device, &shapes, MemorySpace::pageable, sizeof shapes);
  }
  uploaded_ = scene;
}

template <class T>
Walls<T> WallCache::at(const StepContext& context) {
  const State& state = context.state;
  Walls<T> walls = context.config.scene->physics.container.value().walls<T>(
      state.container_clock, context.config.parameters["pace"], state.container_pose);
  if (state.space() != MemorySpace::device) return walls;
  if (uploaded_ != context.config.scene) upload(context.config.scene);
  constexpr std::size_t offset =
      std::is_same_v<T, float> ? offsetof(DeviceShapes, f32) : offsetof(DeviceShapes, f64);
  for (int k = 0; k < walls.solid_count; ++k) {
    if (walls.solids[k].shape != nullptr)
      walls.solids[k].shape = reinterpret_cast<const SolidShape<T>*>(storage_.data() + offset) + k;
  }
  return walls;
}

template Walls<float> WallCache::at(const StepContext&);
template Walls<double> WallCache::at(const StepContext&);

}  // namespace motes::grid
