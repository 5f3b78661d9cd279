#pragma once

#include "sim/device/cuda/runtime.hpp"

// A sort and a scan, mostly CUB's, compiled once. They are asynchronous, and resize `scratch` as needed.
namespace motes::cuda {

struct Pairs {
  std::uint64_t* keys;
  std::uint32_t* values;
};

// Stable, by the lowest `bits` of the keys. Returns whichever of `pairs` and `spare` holds the result.
Pairs sort_pairs(const Queue& gpu, Buffer& scratch, Pairs pairs, Pairs spare, std::uint32_t count, int bits);

// An exclusive prefix sum, in place.
void exclusive_scan(const Queue& gpu, Buffer& scratch, std::uint32_t* values, std::uint32_t count);

}  // namespace motes::cuda
