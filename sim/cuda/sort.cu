#include "sim/cuda/sort.hpp"

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cuda/std/functional>

#include "sim/device/cuda/check.hpp"

namespace motes::cuda {
namespace {

// Called with null temporary storage, CUB only reports how much it needs.
template <class Call>
void with_scratch(Buffer& scratch, const char* action, const Call& call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes), action);
  scratch.fit(device_space(), bytes);
  check(call(scratch.data(), bytes), action);
}

constexpr std::uint32_t tile_size = 256;
constexpr std::uint32_t merging_warps = 16;

// A rank sort of each tile: a thread counts the keys that come before its own.
__global__ void sort_tiles_kernel(const Pairs from, const Pairs to, std::uint32_t count) {
  __shared__ std::uint64_t keys[tile_size];
  const std::uint32_t first = blockIdx.x * tile_size;
  const std::uint32_t i = first + threadIdx.x;
  const std::uint64_t own = keys[threadIdx.x] = i < count ? from.keys[i] : ~std::uint64_t{0};
  __syncthreads();
  if (i >= count) return;
  std::uint32_t place = first;
#pragma unroll 16
  for (std::uint32_t k = 0; k < tile_size; ++k) {
    const bool is_earlier = k < threadIdx.x ? keys[k] <= own : keys[k] < own;
    place += is_earlier ? 1 : 0;
  }
  to.keys[place] = own;
  to.values[place] = from.values[i];
}

// Merges all the sorted tiles at once. A block takes 32 pairs, and its warps share the binary searches that
// count the earlier keys in the other tiles.
__global__ void merge_tiles_kernel(const Pairs from, const Pairs to, std::uint32_t count) {
  __shared__ std::uint32_t places[32];
  const std::uint32_t i = min(blockIdx.x * 32 + threadIdx.x, count - 1);
  const std::uint64_t own = from.keys[i];
  if (threadIdx.y == 0) places[threadIdx.x] = i % tile_size;
  __syncthreads();
  std::uint32_t earlier = 0;
  for (std::uint32_t first = threadIdx.y * tile_size; first < count; first += merging_warps * tile_size) {
    if (first / tile_size == i / tile_size) continue;
    const std::uint32_t end = min(first + tile_size, count);
    std::uint32_t next = first;
#pragma unroll
    for (std::uint32_t step = tile_size; step > 0; step /= 2) {
      if (next + step > end) continue;
      const std::uint64_t key = from.keys[next + step - 1];
      if (first < i ? key <= own : key < own) next += step;
    }
    earlier += next - first;
  }
  atomicAdd(&places[threadIdx.x], earlier);
  __syncthreads();
  if (threadIdx.y > 0) return;
  to.keys[places[threadIdx.x]] = own;
  to.values[places[threadIdx.x]] = from.values[i];
}

}  // namespace

Pairs sort_pairs(const Queue& gpu, Buffer& scratch, Pairs pairs, Pairs spare, std::uint32_t count, int bits) {
  // For few keys the launches cost the most. This takes only two, but its work grows with the count squared.
  if (count > 0 && count <= 200U * gpu.info().multiprocessors) {
    sort_tiles_kernel<<<(count + tile_size - 1) / tile_size, tile_size, 0, gpu.stream()>>>(pairs, spare, count);
    merge_tiles_kernel<<<(count + 31) / 32, dim3(32, merging_warps), 0, gpu.stream()>>>(spare, pairs, count);
    check(cudaGetLastError(), "sorting");
    return pairs;
  }
  // A radix sort takes a launch per byte of the keys, however few they are.
  constexpr std::uint32_t max_merge_sort = 65'536;
  if (count <= max_merge_sort) {
    with_scratch(scratch, "sorting", [&](void* memory, std::size_t& bytes) {
      return cub::DeviceMergeSort::StableSortPairs(memory, bytes, pairs.keys, pairs.values, count,
                                                   ::cuda::std::less<std::uint64_t>(), gpu.stream());
    });
    return pairs;
  }
  cub::DoubleBuffer<std::uint64_t> keys(pairs.keys, spare.keys);
  cub::DoubleBuffer<std::uint32_t> values(pairs.values, spare.values);
  with_scratch(scratch, "sorting", [&](void* memory, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(memory, bytes, keys, values, count, 0, bits, gpu.stream());
  });
  return {keys.Current(), values.Current()};
}

void exclusive_scan(const Queue& gpu, Buffer& scratch, std::uint32_t* values, std::uint32_t count) {
  with_scratch(scratch, "summing", [&](void* memory, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(memory, bytes, values, count, gpu.stream());
  });
}

}  // namespace motes::cuda
