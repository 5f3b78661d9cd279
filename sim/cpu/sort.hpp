#pragma once

#include <cstdint>
#include <vector>

namespace motes::cpu {

// A stable radix sort on all threads. Its result does not depend on their number.
template <class Key>
class Sorter {
 public:
  struct Item {
    Key key;
    std::uint32_t index;
  };

  // To be filled before `sort`, and read after it.
  std::vector<Item> items;

  // By the lowest `bits` of the keys.
  void sort(int threads, int bits);

  [[nodiscard]] std::size_t bytes() const { return (items.capacity() + spare_.capacity()) * sizeof(Item); }

 private:
  std::vector<Item> spare_;
  std::vector<std::uint32_t> places_;  // for each share and digit
};

}  // namespace motes::cpu
