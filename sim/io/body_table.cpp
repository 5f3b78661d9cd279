#include "sim/io/body_table.hpp"

#include <fmt/format.h>

#include <numeric>

#include "sim/base/error.hpp"
#include "sim/base/platform.hpp"
#include "sim/base/text.hpp"

namespace motes {

void BodyTable::reserve(double count) {
  const double more = (count - static_cast<double>(bodies.size())) * sizeof(Body);
  if (more > 1e7) {
    if (const auto available = static_cast<double>(platform::available_memory()); more > available) {
      throw InputError(fmt::format("its {} particles need {} of main memory, and {} is available",
                                   format_short(count), format_bytes(more), format_bytes(available)));
    }
  }
  bodies.reserve(static_cast<std::size_t>(count));
  platform::prefer_large_pages(bodies.data(), bodies.capacity() * sizeof(Body));
}

void BodyTable::add_id(std::size_t index, std::int64_t id) {
  if (ids.empty()) {
    if (id == static_cast<std::int64_t>(index)) return;
    ids.reserve(bodies.capacity());
    ids.resize(index);
    std::iota(ids.begin(), ids.end(), 0);
  }
  ids.push_back(id);
}

void refuse_body(const Body& body, std::size_t index, std::uint64_t offset) {
  std::string problem = "its velocity is not a finite number";
  if (!is_sound({body.position, {}, 0})) problem = "its position is not a finite number";
  if (!std::isfinite(body.mass)) problem = "its mass is not a finite number";
  if (body.mass < 0) problem = fmt::format("its mass {} is negative", body.mass);
  throw InputError(fmt::format("particle {}, at offset {}: {}", index, offset, problem));
}

}  // namespace motes
