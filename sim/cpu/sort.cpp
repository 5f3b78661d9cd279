#include "sim/cpu/sort.hpp"

#include <algorithm>
#include <utility>

#include "sim/cpu/parallel.hpp"

namespace motes::cpu {

template <class Key>
void Sorter<Key>::sort(int threads, int bits) {
  const std::size_t count = items.size();
  const int max_width = count < 4096 ? 8 : 11;
  const int passes = std::max((bits + max_width - 1) / max_width, 1);
  const int width = (bits + passes - 1) / passes;
  const std::size_t digits = std::size_t{1} << width;
  const auto shares = std::clamp<std::size_t>(count / 8192, 1, static_cast<std::size_t>(threads));
  spare_.resize(count);

  for (int shift = 0; shift < bits; shift += width) {
    const auto for_items = [&](const auto& use) {
      for_pieces(threads, static_cast<std::int64_t>(shares), [&](std::int64_t piece) {
        const auto share = static_cast<std::size_t>(piece);
        std::uint32_t* const offsets = &offsets_[share * digits];
        const std::size_t end = count * (share + 1) / shares;
        for (std::size_t i = count * share / shares; i < end; ++i)
          use(items[i], offsets[(items[i].key >> shift) & (digits - 1)]);
        return true;
      });
    };
    offsets_.assign(shares * digits, 0);
    for_items([](const Item& /*item*/, std::uint32_t& offset) { ++offset; });
    std::uint32_t before = 0;
    for (std::size_t digit = 0; digit < digits; ++digit) {
      for (std::size_t share = 0; share < shares; ++share)
        before += std::exchange(offsets_[share * digits + digit], before);
    }
    for_items([to = spare_.data()](const Item& item, std::uint32_t& offset) { to[offset++] = item; });
    items.swap(spare_);
  }
}

template class Sorter<std::uint32_t>;
template class Sorter<std::uint64_t>;

}  // namespace motes::cpu
