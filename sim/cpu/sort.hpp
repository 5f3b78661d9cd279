#pragma once

#include <cstdint>
#include <vector>

namespace motes::cpu {

// A stable radix sort that runs in parallel. The result does not depend on the number of threads.
template <class Key>
class Sorter {
 public:
  struct Item {
    Key key;
    std::uint32_t index;
  };

  // Fill this before `sort`, and read it afterwards.
  std::vector<Item> items;

  // By the lowest `bits` of the keys.
  void sort(int threads, int bits);

  [[nodiscard]] std::size_t bytes() const { return (items.capacity() + spare_.capacity()) * sizeof(Item); }

 private:
  std::vector<Item> spare_;
  std::vector<std::uint32_t> offsets_;  // the histogram, then the output offsets, per thread and digit
};

}  // namespace motes::cpu
