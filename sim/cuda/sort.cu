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

}  // namespace

Pairs sort_pairs(const Queue& gpu, Buffer& scratch, Pairs pairs, Pairs spare, std::uint32_t count, int bits) {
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
