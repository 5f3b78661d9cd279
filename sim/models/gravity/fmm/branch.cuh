#pragma once

#include "sim/cuda/tally.cuh"
#include "sim/models/gravity/fmm/group.cuh"

// The walk for one branch, by one block. Each thread tests one source at a time, and adds those that it accepts
// to a local expansion of its own. Prefix sums keep the lists in an order that depends only on the tree's
// shape.
namespace motes::fmm {

inline constexpr unsigned branch_threads = 128;
inline constexpr unsigned branch_warps = branch_threads / 32;

template <class T>
struct BranchMemory {
  static constexpr std::uint32_t stack_size = 3072;
  static_assert(stack_size >= Branch<T>::max_undecided);

  std::uint32_t stack[stack_size];
  std::uint32_t warp_totals[branch_warps];
  T warp_sums[branch_warps][term_count + 1];
};

struct PrefixSum {
  std::uint32_t before;
  std::uint32_t total;
};

// Over the block. It contains a barrier, and the caller needs another before it calls again.
__device__ inline PrefixSum prefix_sum(std::uint32_t value, std::uint32_t* warp_totals) {
  const unsigned lane = threadIdx.x % 32;
  std::uint32_t inclusive = value;
#pragma unroll
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    const std::uint32_t below = __shfl_up_sync(tree::full_mask, inclusive, distance);
    if (lane >= distance) inclusive += below;
  }
  if (lane == 31) warp_totals[threadIdx.x / 32] = inclusive;
  __syncthreads();
  PrefixSum sum{inclusive - value, 0};
#pragma unroll
  for (unsigned warp = 0; warp < branch_warps; ++warp) {
    sum.total += warp_totals[warp];
    if (warp < threadIdx.x / 32) sum.before += warp_totals[warp];
  }
  return sum;
}

// One thread's share of a branch.
template <class T>
class BranchWalker {
 public:
  __device__ BranchWalker(const DualWalk<T>& walk, std::uint32_t node, Branch<T>& own, BranchMemory<T>& memory)
      : walk_(walk), target_(walk.target(node)), own_(own), memory_(memory) {}

  // Whether this attempt stays within the limits. All the threads give the same answer.
  __device__ bool fits(int attempt) {
    local_.clear();
    if (threadIdx.x == 0) local_ = target_.inherited();
    near_pull_ = 0;
    undecided_ = 0;
    expanded_ = 0;
    std::uint32_t height = target_.parent->undecided_count;
    for (std::uint32_t k = threadIdx.x; k < height; k += branch_threads)
      memory_.stack[k] = target_.parent->undecided[k];
    for (std::uint32_t tests = 0; height > 0;) {
      __syncthreads();
      const std::uint32_t taken = min(height, branch_threads);
      height -= taken;
      tests += taken;
      const bool real = threadIdx.x < taken;
      const std::uint32_t index = real ? memory_.stack[height + threadIdx.x] : 0;
      const Source<T> source = walk_.source(index);
      const Action action = real ? walk_.for_branch(target_, source, attempt) : Action::ignore;

      // One prefix sum serves both lists: the stack in the upper 16 bits, and the undecided in the lower.
      const std::uint32_t children = action == Action::open ? source.links.children.count() : 0;
      const auto [before, total] =
          prefix_sum(children << 16U | (action == Action::defer ? 1U : 0U), memory_.warp_totals);
      if (tests > Branch<T>::max_tests || height + (total >> 16U) > BranchMemory<T>::stack_size ||
          undecided_ + (total & 0xFFFFU) > Branch<T>::max_undecided)
        return false;
      for (std::uint32_t k = 0; k < children; ++k)
        memory_.stack[height + (before >> 16U) + k] = source.links.children.first() + k;
      if (action == Action::defer) {
        own_.undecided[undecided_ + (before & 0xFFFFU)] = index;
        near_pull_ += walk_.pull_of(target_, source);
      } else if (action == Action::expand) {
        const Multipole<T> cell = walk_.tree.nodes[index].multipole;
        local_.add(cell, target_.sphere, walk_.tree.softening_squared);
        ++expanded_;
      }
      height += total >> 16U;
      undecided_ += total & 0xFFFFU;
    }
    return true;
  }

  [[nodiscard]] __device__ unsigned expanded() const { return expanded_; }

  // Adds up the threads' shares.
  __device__ void finish() {
    T* const of_warp = memory_.warp_sums[threadIdx.x / 32];
#pragma unroll
    for (int k = 0; k <= term_count; ++k) {
      const T sum = warp_sum(k < term_count ? local_.terms[k] : near_pull_);
      if (threadIdx.x % 32 == 0) of_warp[k] = sum;
    }
    __syncthreads();
    if (threadIdx.x > term_count) return;
    T sum = 0;
    for (const auto& sums : memory_.warp_sums) sum += sums[threadIdx.x];
    if (threadIdx.x < term_count) {
      own_.local.terms[threadIdx.x] = sum;
    } else {
      own_.sphere = target_.sphere;
      own_.near_pull = sum;
      own_.undecided_count = undecided_;
    }
  }

 private:
  const DualWalk<T>& walk_;
  Target<T> target_;
  Branch<T>& own_;
  BranchMemory<T>& memory_;
  Local<T> local_;
  T near_pull_ = 0;
  std::uint32_t undecided_ = 0;
  unsigned expanded_ = 0;
};

template <class T>
__global__ void start_kernel(const DualWalk<T> walk) {
  walk.start();
}

// For the branches from `first` on, which must all be on one level.
template <class T>
__global__ void __launch_bounds__(branch_threads)
    branch_kernel(const MOTES_GRID_CONSTANT DualWalk<T> walk, const std::uint32_t* branches,
                  std::uint32_t first, const cuda::BlockCounter counter) {
  __shared__ BranchMemory<T> memory;
  const std::uint32_t node = branches[first + blockIdx.x];
  const std::uint32_t slot = first + blockIdx.x + 1;
  const tree::Siblings children = walk.tree.nodes[node].links.children;
  if (threadIdx.x < children.count()) walk.parents[children.first() + threadIdx.x] = slot;
  BranchWalker<T> walker(walk, node, walk.branches[slot], memory);
#pragma unroll 1
  for (int attempt = 0; !walker.fits(attempt);) ++attempt;
  walker.finish();
  counter.add({walker.expanded(), 0});
}

}  // namespace motes::fmm
