#pragma once

#include <bit>

#include "sim/core/vectors.hpp"
#include "sim/cuda/launch.cuh"
#include "sim/models/gravity/tree/warp_sums.cuh"

// Runs a traversal for every group, in launches that are short enough for a display's watchdog. One group can
// take seconds, in f64 or at a small theta, so a group's traversal is made of parts, and can be suspended
// between any two. Where a part ends depends only on its work, so the sums do not depend on the clock.
namespace motes::tree {

// How far a warp has got with its group.
struct Cursor {
  std::uint32_t group;  // a node
  std::uint32_t share;
  int height;           // of the stack
  std::uint32_t taken;  // from a list of nodes to start from, if the method has one
  bool resumes;         // false before a group's first part and after its last
};

struct SuspendedWalk {
  Cursor cursor;
  Siblings stack[stack_size];
};

struct WalkProgress {
  Interactions interactions;
  std::uint32_t started;  // shares of groups
  std::uint32_t finished;
};

struct Schedule {
  const std::uint32_t* groups;
  std::uint32_t share_count;  // of all the groups
  Share shares;               // only the count and the stride
  unsigned work_per_part;     // as WarpSums counts it
  long long cycles;           // after which a launch starts no more parts
  bool first_launch;
  SuspendedWalk* suspended;  // one per block
  WalkProgress* progress;
};

// A block is one warp, so that a slow group delays no other. All the blocks are resident at once, and take
// groups from a queue. The launch bounds only limit the registers, and are stated for four warps because some
// GPUs hold no more than 16 blocks.
template <class Walker>
__global__ void __launch_bounds__(128, Walker::resident_warps / 4)
    walk_kernel(const MOTES_GRID_CONSTANT Walker walker, const Schedule schedule) {
  __shared__ typename Walker::Memory memory;
  const long long deadline = clock64() + schedule.cycles;
  const int lane = static_cast<int>(threadIdx.x);
  SuspendedWalk& suspended = schedule.suspended[blockIdx.x];
  Cursor cursor = schedule.first_launch ? Cursor{} : suspended.cursor;
  for (int k = lane; k < cursor.height; k += 32) memory.stack[k] = suspended.stack[k];
  do {
    if (!cursor.resumes) {
      const std::uint32_t next =
          __shfl_sync(full_mask, lane == 0 ? atomicAdd(&schedule.progress->started, 1) : 0, 0);
      if (next >= schedule.share_count) break;
      cursor = {schedule.groups[next / schedule.shares.count], next & (schedule.shares.count - 1), 0, 0, false};
    }
    walker.walk_part(cursor,
                     {cursor.share, schedule.shares.count, schedule.shares.stride, Walker::shares_take_turns},
                     memory, schedule.work_per_part, &schedule.progress->interactions);
    if (!cursor.resumes && lane == 0) atomicAdd(&schedule.progress->finished, 1);
  } while (__all_sync(full_mask, clock64() < deadline) != 0);
  __syncwarp();
  if (lane == 0) suspended.cursor = cursor;
  for (int k = lane; k < cursor.height; k += 32) suspended.stack[k] = memory.stack[k];
}

// Adds up any shares. It also passes the progress to the host, which is cheaper than a separate copy, and
// clears it for the next traversal.
template <class T>
__global__ void after_walk_kernel(const Schedule schedule, WalkProgress* on_host, const Vec3Array<T> parts,
                                  const Vec3Array<T> sums) {
  const std::int64_t i = cuda::thread_index();
  if (i == 0) {
    *on_host = *schedule.progress;
    if (schedule.progress->finished == schedule.share_count) *schedule.progress = {};
  }
  const Share shares = schedule.shares;
  if (shares.count == 1 || i >= shares.stride) return;
  Vec3<T> sum{0, 0, 0};
  for (std::uint32_t k = 0; k < shares.count; ++k) sum += parts.get(i + k * shares.stride);
  sums.set(i, sum);
}

template <class T>
class GroupScheduler {
 public:
  // Waits for the traversal, and times it as "forces". Returns nothing if cancelled.
  template <class Walker>
  std::optional<Interactions> run(const StepContext& context, Walker walker,
                                  std::span<const std::uint32_t> groups) {
    cuda::Queue& gpu = cuda::queue_of(context);
    const DeviceInfo& info = gpu.info();
    last_launch_.note(context, walk_kernel<Walker>, 32);
    const auto resident = static_cast<std::uint32_t>(last_launch_.resident_blocks() * info.multiprocessors);
    const auto group_count = static_cast<std::uint32_t>(groups.size());
    const auto bodies = static_cast<std::uint32_t>(context.state.count);
    const std::uint32_t affordable =
        std::min(resident / group_count, max_sums_per_multiprocessor * info.multiprocessors / bodies);
    const Share shares{0, std::bit_floor(std::clamp(affordable, 1U, max_shares)), bodies, false};
    const Vec3Array<T> sums = walker.sums();
    if (shares.count > 1) {
      parts_.fit(cuda::device_space(), 3 * sizeof(T) * shares.count * shares.stride);
      walker.sums() = vectors_in<T>(parts_, std::int64_t{shares.count} * shares.stride);
    }
    const std::uint32_t count = group_count * shares.count;
    const std::uint32_t blocks = std::min(count, resident);
    suspended_.fit(cuda::device_space(), std::min(std::bit_ceil(blocks), resident) * sizeof(SuspendedWalk));
    if (!std::exchange(is_cleared_, false)) gpu.clear(progress_.data(), sizeof(WalkProgress));

    // A launch runs for 15 ms and then finishes its parts, which take up to about as long on a GeForce card.
    const double slowdown = sizeof(T) == sizeof(float) ? 1 : info.fp64_slowdown;
    Schedule schedule{groups.data(),
                      count,
                      shares,
                      static_cast<unsigned>(16'384 / slowdown),
                      static_cast<long long>(0.015 * info.clock_hz),
                      true,
                      suspended_.data<SuspendedWalk>(),
                      progress_.data<WalkProgress>()};
    WalkProgress& progress = *on_host_.data<WalkProgress>();
    for (progress = {}; progress.finished < count; schedule.first_launch = false) {
      if (context.control.cancelled()) return std::nullopt;
      context.control.report(progress.finished, count);
      gpu.time({Stage::kernel, "forces"}, [&] {
        walk_kernel<<<blocks, 32, 0, gpu.stream()>>>(walker, schedule);
        cuda::launch(context, after_walk_kernel<T>, shares.count > 1 ? shares.stride : 1, schedule, &progress,
                     walker.sums(), sums);
      });
      gpu.wait();
    }
    is_cleared_ = true;
    return progress.interactions;
  }

  [[nodiscard]] std::size_t bytes() const { return suspended_.bytes() + parts_.bytes(); }
  [[nodiscard]] std::optional<double> occupancy() const { return last_launch_.occupancy(); }

 private:
  static constexpr std::uint32_t max_shares = 8;
  static constexpr std::uint32_t max_sums_per_multiprocessor = 800;  // limits the shares' memory

  bool is_cleared_ = false;  // the progress
  Buffer parts_;
  Buffer suspended_;
  Buffer progress_{cuda::device_space(), sizeof(WalkProgress)};
  Buffer on_host_{cuda::pinned_space(), sizeof(WalkProgress)};
  cuda::LaunchRecord last_launch_;
};

}  // namespace motes::tree
