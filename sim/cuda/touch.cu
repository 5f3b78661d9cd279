#include "sim/touch.hpp"

#include "sim/cuda/launch.cuh"

namespace motes::cuda {
namespace {

template <class T>
__global__ void touch_kernel(const Touch<T> touch, const Particles<T> particles, const RecordRange range) {
  const std::int64_t i = thread_index();
  if (i < range.count) touch(particles.position, particles.velocity, i);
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
void touch_all(const StepContext& context, const Task& task, const Touch<T>& touch) {
  const RecordRange all{0, context.state.count};
  launch_over(context, task, {&all, 1}, touch_kernel<T>, touch, context.state.particles<T>());
}

void tint_all(const StepContext& context, RecordRanges ranges, const Tint& tint) {
  launch_over(context, paint_task(context), ranges, paint_kernel<Tint>, tint);
}

template <class Key>
std::uint64_t least_key(const StepContext& context, const Key& key) {
  GpuQueue& gpu = *context.gpu;
  unsigned long long least = UINT64_MAX;
  auto* const on_device = gpu.word().data<unsigned long long>();
  gpu.copy(on_device, &least, sizeof least);
  launch(context, least_kernel<Key>, context.state.count, key, context.state.count, on_device);
  gpu.copy(&least, on_device, sizeof least);
  gpu.wait();
  return least;
}

template void touch_all(const StepContext&, const Task&, const Touch<float>&);
template void touch_all(const StepContext&, const Task&, const Touch<double>&);
template std::uint64_t least_key(const StepContext&, const PickKey<float>&);
template std::uint64_t least_key(const StepContext&, const PickKey<double>&);
template std::uint64_t least_key(const StepContext&, const LostKey<float>&);
template std::uint64_t least_key(const StepContext&, const LostKey<double>&);
template std::uint64_t least_key(const StepContext&, const IdKey&);

}  // namespace motes::cuda
