#pragma once

#include "sim/device/webgpu/queue.hpp"

// These only record their work, and their results repeat. Each array must fit in one binding.
namespace motes::webgpu {

class Scanner {
 public:
  Scanner();

  // Replaces each of the first `count` u32 with the sum of those before it. For the total, scan one more.
  void scan(const Queue& queue, const Buffer& values, std::int64_t count);

  [[nodiscard]] std::size_t scratch_bytes() const;

 private:
  Kernel sum_ranges_;
  Kernel scan_ranges_;
  Buffer range_totals_;
};

// A stable radix sort of pairs of u32.
class Sorter {
 public:
  enum class Values : std::uint8_t {
    given,
    indices  // 0, 1, 2 and so on, whatever the buffer holds
  };

  Sorter();

  // In place, by the lowest `bits` bits of the keys. Each 8 bits take a pass.
  void sort(const Queue& queue, const Buffer& keys, const Buffer& values, std::int64_t count, int bits,
            Values start = Values::given);

  [[nodiscard]] std::size_t scratch_bytes() const;

 private:
  Kernel count_digits_;
  Kernel move_keys_;
  Scanner scanner_;
  Buffer places_;
  Buffer spare_keys_;
  Buffer spare_values_;
};

}  // namespace motes::webgpu
