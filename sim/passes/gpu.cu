#include "sim/passes/passes.hpp"

#include "sim/cuda/launch.cuh"

namespace motes::cuda {
namespace {

template <class T>
__global__ void impulse_kernel(const MouseImpulse<T> impulse, const Particles<T> particles,
                               const VertexRange range) {
  const std::int64_t i = thread_index();
  if (i < range.count) impulse(particles.position, particles.velocity, i);
}

template <class Key>
__global__ void least_kernel(const Key key, std::int64_t count, unsigned long long* least) {
  const std::int64_t i = thread_index();
  if (i >= count) return;
  // Reading first spares nearly every atomic.
  if (const unsigned long long own = key(i); own < *least) atomicMin(least, own);
}

}  // namespace

template <class T>
void apply_impulse(const StepContext& context, const Task& task, const MouseImpulse<T>& impulse) {
  const VertexRange all{0, context.state.count};
  launch_over(context, task, {&all, 1}, impulse_kernel<T>, impulse, context.state.particles<T>());
}

void write_file_colours(const StepContext& context, VertexRanges ranges, const FileColours& colours) {
  launch_over(context, recolour_task(context), ranges, recolour_kernel<FileColours>, colours);
}

template <class Key>
std::uint64_t argmin(const StepContext& context, const Key& key) {
  GpuQueue& gpu = *context.gpu;
  unsigned long long least = UINT64_MAX;
  auto* const on_device = gpu.word().data<unsigned long long>();
  gpu.copy(on_device, &least, sizeof least);
  launch(context, least_kernel<Key>, context.state.count, key, context.state.count, on_device);
  gpu.copy(&least, on_device, sizeof least);
  gpu.wait();
  return least;
}

template void apply_impulse(const StepContext&, const Task&, const MouseImpulse<float>&);
template void apply_impulse(const StepContext&, const Task&, const MouseImpulse<double>&);
template std::uint64_t argmin(const StepContext&, const PickKey<float>&);
template std::uint64_t argmin(const StepContext&, const PickKey<double>&);
template std::uint64_t argmin(const StepContext&, const NotFiniteKey<float>&);
template std::uint64_t argmin(const StepContext&, const NotFiniteKey<double>&);
template std::uint64_t argmin(const StepContext&, const IdKey&);

}  // namespace motes::cuda
