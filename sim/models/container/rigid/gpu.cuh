#pragma once

#include <memory>

#include "sim/cuda/launch.cuh"
#include "sim/models/container/rigid/coupling.hpp"
#include "sim/models/container/rigid/solver.hpp"

namespace motes::rigid {

// The list's order varies between runs, but no result depends on it. `list[0]` is its length. The listed
// particles' accelerations are cleared, since two kernels may add to them at once. A sum of two terms does not
// depend on their order.
template <class Coupler>
__global__ void list_kernel(const MOTES_GRID_CONSTANT Coupler coupler, std::int64_t count, std::uint32_t* list,
                            std::uint8_t* near) {
  const std::int64_t i = cuda::thread_index();
  if (i >= count) return;
  const bool is_near = coupler.is_near(static_cast<std::uint32_t>(i));
  near[i] = is_near ? 1 : 0;
  if (!is_near) return;
  list[1 + atomicAdd(list, 1U)] = static_cast<std::uint32_t>(i);
  coupler.accelerations.set(i, {0, 0, 0});
}

inline constexpr int coupling_block = 128;

template <class Coupler>
__global__ void __launch_bounds__(coupling_block)
    coupling_kernel(const MOTES_GRID_CONSTANT Coupler coupler, const std::uint32_t* list) {
  for (std::int64_t k = cuda::thread_index(); k < list[0]; k += std::int64_t{gridDim.x} * blockDim.x) {
    const std::uint32_t i = list[1 + k];
    coupler.couple(i, [&](const auto& more) { cuda::add_atomically(coupler.accelerations, i, more); });
  }
}

// Launches the free solids' kernels. Few particles are near a solid, so a light kernel lists them for the two
// heavy ones. The solver fills only one block, so it runs on a second stream, beside the particles' forces.
class GpuCoupling {
 public:
  template <class Coupler>
  void couple(const StepContext& context, const Task& task, const Coupler& coupler) {
    cuda::Queue& gpu = cuda::queue_of(context);
    const std::int64_t count = context.state.count;
    const bool sums = !coupler.coupling.applies;
    if (!side_) create_stream();
    if (sums) {
      list_.fit(cuda::device_space(), static_cast<std::size_t>(count + 1) * sizeof(std::uint32_t));
      near_.fit(cuda::device_space(), static_cast<std::size_t>(count));
    }
    auto* const list = list_.data<std::uint32_t>();
    gpu.time(task, [&] {
      if (sums) {
        gpu.clear(list, sizeof *list);
        cuda::launch(context, list_kernel<Coupler>, count, coupler, count, list, near_.data<std::uint8_t>());
      }
      launch_coupling(context, gpu.stream(), coupler);
    });
    if (sums) cuda::check(cudaEventRecord(summed_.get(), gpu.stream()), "recording an event");
  }

  // The task's time is only that for which the step waits for the solver.
  template <class T>
  void solve(const StepContext& context, const Task& task, const Solver<T>& solver) {
    start_solver(solver);
    join(context, task);
  }

  // The same, with the pushes on the second stream too.
  template <class T, class Coupler>
  void solve_and_push(const StepContext& context, const Task& task, const Solver<T>& solver,
                      const Coupler& pushes) {
    start_solver(solver);
    launch_coupling(context, side_.get(), pushes);
    join(context, task);
  }

  // A byte per particle, which is not 0 for those in the list.
  [[nodiscard]] const std::uint8_t* near_solid() const { return near_.data<std::uint8_t>(); }

  [[nodiscard]] std::size_t bytes() const { return list_.bytes() + near_.bytes(); }

 private:
  using Stream = std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)>;
  using Event = std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)>;

  template <class Coupler>
  void launch_coupling(const StepContext& context, cudaStream_t stream, const Coupler& coupler) const {
    const unsigned blocks = std::min(cuda::blocks_for(context.state.count, coupling_block),
                                     4U * cuda::queue_of(context).info().multiprocessors);
    coupling_kernel<<<blocks, coupling_block, 0, stream>>>(coupler, list_.data<std::uint32_t>());
    cuda::check(cudaGetLastError(), "launching a kernel");
  }

  template <class T>
  void start_solver(const Solver<T>& solver) const {
    cuda::check(cudaStreamWaitEvent(side_.get(), summed_.get()), "waiting for an event");
    solve_on_gpu(side_.get(), solver);
  }

  void join(const StepContext& context, const Task& task) const {
    cuda::Queue& gpu = cuda::queue_of(context);
    cuda::check(cudaEventRecord(solved_.get(), side_.get()), "recording an event");
    gpu.time(task,
             [&] { cuda::check(cudaStreamWaitEvent(gpu.stream(), solved_.get()), "waiting for an event"); });
  }

  // With the highest priority, or its block would start only after all those of the forces.
  void create_stream() {
    for (Event* const owner : {&summed_, &solved_}) {
      cudaEvent_t event = nullptr;
      cuda::check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
      owner->reset(event);
    }
    int highest = 0;
    cuda::check(cudaDeviceGetStreamPriorityRange(nullptr, &highest), "asking for the streams' priorities");
    cudaStream_t stream = nullptr;
    cuda::check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, highest), "creating a stream");
    side_.reset(stream);
  }

  Buffer list_;
  Buffer near_;
  Stream side_{nullptr, cudaStreamDestroy};
  Event summed_{nullptr, cudaEventDestroy};
  Event solved_{nullptr, cudaEventDestroy};
};

}  // namespace motes::rigid
