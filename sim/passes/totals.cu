#include "sim/passes/totals.hpp"

#include "sim/cuda/launch.cuh"

namespace motes::cuda {
namespace {

// A thread's sums go to the host, which adds them in order: the same every time.
template <class T>
__global__ void totals_kernel(const Particles<T> particles, std::int64_t count, bool has_radii,
                              const Units units, Totals* parts) {
  Totals own;
  for (std::int64_t i = thread_index(); i < count; i += std::int64_t{gridDim.x} * blockDim.x) {
    const double size = particles.mass != nullptr ? particles.mass[i] : 1;
    own.add(units.to_user({cast<double>(particles.position.get(i)), cast<double>(particles.velocity.get(i)),
                           has_radii ? size * (unit_ball_volume * size * size) : size}));
  }
  parts[thread_index()] = own;
}

}  // namespace

Totals add_up(const SimulationConfig& config, const State& state) {
  constexpr unsigned block = 256;
  const unsigned blocks = std::clamp(blocks_for(state.count, block), 1U, 128U);
  std::vector<Totals> parts(std::size_t{blocks} * block);
  const Buffer on_device(MemorySpace::device, parts.size() * sizeof(Totals));
  const auto launch_for = [&](const auto& particles) {
    totals_kernel<<<blocks, block>>>(particles, state.count,
                                     config.model().columns.size == Columns::Size::radius,
                                     config.scene->physics.units, on_device.data<Totals>());
  };
  config.precision == Precision::f64 ? launch_for(state.particles<double>())
                                     : launch_for(state.particles<float>());
  check(cudaGetLastError(), "adding up the particles");
  copy(parts.data(), on_device.data(), on_device.bytes());
  Totals all;
  for (const Totals& part : parts) all.add(part);
  return all;
}

}  // namespace motes::cuda
