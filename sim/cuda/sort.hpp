#pragma once

#include "sim/device/gpu.hpp"

// CUB's sort and scan, compiled once. They queue their work, and fit `scratch` to their needs.
namespace motes::cuda {

struct Pairs {
  std::uint64_t* keys;
  std::uint32_t* values;
};

// Stable, by the lowest `bits` of the keys. Returns whichever of `pairs` and `spare` holds the result.
Pairs sort_pairs(const GpuQueue& gpu, Buffer& scratch, Pairs pairs, Pairs spare, std::uint32_t count, int bits);

// Replaces each value by the sum of those before it.
void sum_before(const GpuQueue& gpu, Buffer& scratch, std::uint32_t* values, std::uint32_t count);

}  // namespace motes::cuda
