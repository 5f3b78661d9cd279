#pragma once

#include <cub/block/block_reduce.cuh>

#include "sim/cuda/launch.cuh"
#include "sim/cuda/sort.hpp"
#include "sim/models/gravity/tree/node.hpp"

// The kernels that sort the bodies and build the tree, one level at a time.
namespace motes::tree {

// What the host needs to know about a tree that is built on the GPU.
struct TreeSummary {
  std::uint32_t nodes_in_level[max_levels + 1];
  std::uint32_t branches_in_level[max_levels + 1];
  std::uint32_t groups;
  std::uint32_t branches;
  KeyFrame frame;
};

// One block, with one thread per sampled body. It is a rank sort: each thread counts the values below its own.
template <class T>
__global__ void frame_kernel(const PointMass<T>* points, std::int64_t count, TreeSummary* summary) {
  __shared__ float sample[3][sample_size];
  __shared__ float sorted[3][sample_size];
  const unsigned own = threadIdx.x;
  Vec3Array<float>{sample[0], sample[1], sample[2]}.set(
      own, cast<float>(points[sampled(static_cast<int>(own), count)].position));
  for (auto& axis : sample) axis[own] = isnan(axis[own]) ? 0 : axis[own];
  __syncthreads();
  for (int axis = 0; axis < 3; ++axis) {
    const float value = sample[axis][own];
    int rank = 0;
    for (unsigned k = 0; k < sample_size; ++k)
      rank += sample[axis][k] < value || (sample[axis][k] == value && k < own) ? 1 : 0;
    sorted[axis][rank] = value;
  }
  __syncthreads();
  if (own == 0) summary->frame = frame_of({sorted[0], sorted[1], sorted[2]});
}

template <class T>
__global__ void keys_kernel(const PointMass<T>* points, std::int64_t count, const TreeSummary* summary,
                            cuda::Pairs pairs) {
  const std::int64_t i = cuda::thread_index();
  if (i >= count) return;
  pairs.keys[i] = key_of(summary->frame, points[i].position);
  pairs.values[i] = static_cast<std::uint32_t>(i);
}

template <class T>
__global__ void gather_kernel(const PointMass<T>* points, std::int64_t count, const std::uint32_t* order,
                              PointMass<T>* sorted) {
  const std::int64_t i = cuda::thread_index();
  if (i < count) sorted[i] = points[order[i]];
}

template <class T>
struct TreeBuild {
  const std::uint64_t* keys;
  Node<T>* nodes;
  std::uint32_t* groups;
  std::uint32_t* branches;
  std::uint32_t capacity;  // of all three arrays. Nodes beyond it are counted but not stored
  TreeSummary* summary;
};

template <class T>
__device__ void make_root(const TreeBuild<T>& tree, std::uint32_t count) {
  const std::uint32_t branches = count > group_size ? 1 : 0;
  *tree.summary = {{1}, {branches}, 1 - branches, branches, {}};
  tree.nodes[0].links = {{0, count}, {0}, 0};
  tree.groups[0] = 0;
  tree.branches[0] = 0;
}

// Eight threads per node, one per octant. The atomics number the nodes differently from run to run, but the
// traversal order depends only on the tree's shape, so the sums repeat bit for bit.
template <class T>
__device__ void split_level(const TreeBuild<T>& tree, int level) {
  std::uint32_t begin = 0;
  for (int above = 0; above < level; ++above) begin += tree.summary->nodes_in_level[above];
  const std::uint32_t next_level = begin + tree.summary->nodes_in_level[level];
  const std::uint32_t end = min(next_level, tree.capacity);
  const unsigned octant = threadIdx.x % 8;
  const unsigned first_lane = threadIdx.x % 32 - octant;
  const unsigned team = 0xFFU << first_lane;

  for (auto index = begin + static_cast<std::uint32_t>(cuda::thread_index() / 8); index < end;
       index += gridDim.x * blockDim.x / 8) {
    const Range parent = tree.nodes[index].links.bodies;
    if (parent.count <= leaf_size) continue;
    const Range child = child_range(tree.keys, parent, octant);
    const unsigned taken = (__ballot_sync(team, child.count > 0) & team) >> first_lane;
    std::uint32_t first = 0;
    if (octant == 0) {
      first = next_level + atomicAdd(&tree.summary->nodes_in_level[level + 1], __popc(taken));
      tree.nodes[index].links.children = Siblings::of(first, __popc(taken));
    }
    const std::uint32_t own = __shfl_sync(team, first, 0, 8) + __popc(taken & ((1U << octant) - 1));
    if (child.count == 0 || own >= tree.capacity) continue;
    tree.nodes[own].links = {child, {0}, 0};
    if (starts_group(parent, child)) tree.groups[atomicAdd(&tree.summary->groups, 1)] = own;
    if (child.count > group_size) {
      tree.branches[atomicAdd(&tree.summary->branches, 1)] = own;
      atomicAdd(&tree.summary->branches_in_level[level + 1], 1);
    }
  }
}

template <class T>
__global__ void root_kernel(const TreeBuild<T> tree, std::uint32_t count) {
  make_root(tree, count);
}

template <class T>
__global__ void split_kernel(const TreeBuild<T> tree, int level) {
  split_level(tree, level);
}

inline constexpr int small_tree_threads = 1024;

// One block splits a small tree, since a barrier costs far less than a launch per level. It takes the keys into
// shared memory for the binary searches.
template <class T>
__global__ void __launch_bounds__(small_tree_threads)
    small_tree_kernel(TreeBuild<T> tree, std::uint32_t count, TreeSummary* on_host) {
  extern __shared__ std::uint64_t shared_keys[];  // NOLINT(readability-redundant-declaration)
  __shared__ TreeSummary summary;
  for (std::uint32_t k = threadIdx.x; k < count; k += small_tree_threads) shared_keys[k] = tree.keys[k];
  tree.keys = shared_keys;
  tree.summary = &summary;
  if (threadIdx.x == 0) make_root(tree, count);
  __syncthreads();
  for (int level = 0; level < max_levels && summary.nodes_in_level[level] > 0; ++level) {
    split_level(tree, level);
    __syncthreads();
  }
  if (threadIdx.x < sizeof summary / sizeof(std::uint32_t))
    reinterpret_cast<std::uint32_t*>(on_host)[threadIdx.x] =
        reinterpret_cast<std::uint32_t*>(&summary)[threadIdx.x];
}

inline constexpr int direct_multipole_threads = 128;

// For a small tree. A block sums one node's multipole from its bodies, so that no level waits for another.
template <class T>
__global__ void __launch_bounds__(direct_multipole_threads)
    direct_multipole_kernel(Node<T>* nodes, const PointMass<T>* points, Opening<T> opening) {
  using ReduceMoments = cub::BlockReduce<Moments<T>, direct_multipole_threads>;
  using ReduceMatrix = cub::BlockReduce<Multipole<T>, direct_multipole_threads>;
  __shared__ typename ReduceMoments::TempStorage for_moments;
  __shared__ typename ReduceMatrix::TempStorage for_matrix;
  __shared__ PointMass<T> centre;
  Node<T>& node = nodes[blockIdx.x];
  const Range range = node.links.bodies;
  const PointMass<T>* const bodies = points + range.first;
  const Vec3<T> origin = bodies[0].position;

  Moments<T> moments{{origin, origin}, {0, 0, 0}, 0};
#pragma unroll 8
  for (std::uint32_t k = threadIdx.x; k < range.count; k += direct_multipole_threads)
    moments.add(origin, bodies[k], {bodies[k].position, bodies[k].position});
  moments = ReduceMoments(for_moments).Reduce(moments, [](const Moments<T>& a, const Moments<T>& b) {
    return Moments<T>{a.bounds.joined(b.bounds), a.moment + b.moment, a.mass + b.mass};
  });
  if (threadIdx.x == 0) centre = moments.centre(origin);
  __syncthreads();

  Multipole<T> multipole{centre, 0, 0, 0, 0, 0, 0, 0};
#pragma unroll 8
  for (std::uint32_t k = threadIdx.x; k < range.count; k += direct_multipole_threads)
    multipole.add(bodies[k].position - multipole.centre.position, bodies[k].mass);
  multipole = ReduceMatrix(for_matrix).Reduce(multipole, [](Multipole<T> a, const Multipole<T>& b) {
    a.add_matrix(b);
    return a;
  });
  if (threadIdx.x == 0) node = complete_node(node.links, multipole, moments.bounds, opening);
}

// For colouring by warp. A group's index changes every step, so a hash of its cell's Morton key prefix is used
// instead, which is stable.
template <class T>
__global__ void mark_groups_kernel(const Node<T>* nodes, const std::uint32_t* groups, std::uint32_t count,
                                   cuda::Pairs sorted, std::uint8_t* log) {
  const std::int64_t k = cuda::thread_index();
  if (k >= count) return;
  const Range bodies = nodes[groups[k]].links.bodies;
  const std::uint64_t first = sorted.keys[bodies.first];
  const std::uint64_t cell =
      first >> (64 - __clzll(static_cast<long long>(first ^ sorted.keys[bodies.first + bodies.count - 1])));
  for (std::uint32_t i = 0; i < bodies.count; ++i)
    log[sorted.values[bodies.first + i]] = static_cast<std::uint8_t>((cell * 0x9E3779B97F4A7C15U) >> 56U);
}

struct ShownCells {
  static constexpr std::uint32_t capacity = 4096;

  std::uint32_t count;
  Bounds<float> cells[capacity];

  template <class T>
  __device__ void operator()(const Bounds<T>& bounds) {
    if (const std::uint32_t slot = atomicAdd(&count, 1); slot < capacity)
      cells[slot] = {cast<float>(bounds.low), cast<float>(bounds.high)};
  }
};

template <class T>
__global__ void show_kernel(const Node<T>* nodes, std::int64_t count, ShownCells* shown) {
  const std::int64_t index = cuda::thread_index();
  if (index < count) show_children(nodes, static_cast<std::uint32_t>(index), *shown);
}

template <class T>
__global__ void multipole_kernel(Node<T>* nodes, Range level, const PointMass<T>* points, Opening<T> opening) {
  const std::int64_t k = cuda::thread_index();
  if (k < level.count) compute_multipole(nodes, level.first + static_cast<std::uint32_t>(k), points, opening);
}

// Each thread sums mass times potential over its stride. The host adds the sums in order, so the total repeats.
template <class T>
__global__ void weigh_potentials_kernel(const PointMass<T>* points, const T* potentials, std::int64_t count,
                                        double* sums) {
  double sum = 0;
  for (std::int64_t i = cuda::thread_index(); i < count; i += std::int64_t{gridDim.x} * blockDim.x)
    sum += double{points[i].mass} * potentials[i];
  sums[cuda::thread_index()] = sum;
}

}  // namespace motes::tree
