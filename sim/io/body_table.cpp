#include "sim/io/body_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/base/error.hpp"
#include "sim/base/platform.hpp"
#include "sim/base/text.hpp"

namespace motes {

void BodyTable::reserve(double count) {
  const double more = (count - static_cast<double>(bodies.size())) * sizeof(Body);
  if (more > 1e7) {
    if (const auto available = static_cast<double>(platform::available_memory()); more > available) {
      throw InputError(fmt::format("its {} particles need {} of host memory, and {} is available",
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

void BodyTable::assume(const std::string& text) {
  notes.push_back(text);
  warnings.push_back({"assumed", text});
}

void BodyTable::drop_non_finite() {
  const std::size_t count = bodies.size();
  std::size_t kept = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (!has_finite_values(bodies[i])) continue;
    if (!ids.empty()) ids[kept] = ids[i];
    if (!colours.empty()) colours[kept] = colours[i];
    if (!types.empty()) types[kept] = types[i];
    bodies[kept++] = bodies[i];
  }
  if (kept == count) return;
  if (kept == 0) throw InputError("every row has a value that is not a finite number");
  bodies.resize(kept);
  ids.resize(std::min(ids.size(), kept));
  types.resize(std::min(types.size(), kept));
  colours.resize(std::min(colours.size(), kept));
  assume(fmt::format("skipped {} of {} rows for having a value that is not a finite number",
                     format_count(static_cast<std::int64_t>(count - kept)),
                     format_count(static_cast<std::int64_t>(count))));
}

void refuse_body(const Body& body, std::size_t index, std::uint64_t offset) {
  std::string_view quantity = "velocity";
  if (!has_finite_values({body.position, {}, 0})) quantity = "position";
  if (!std::isfinite(body.mass)) quantity = "mass";
  throw InputError(fmt::format("particle {}, at offset {}: {}", index, offset,
                               has_finite_values(body) ? fmt::format("its mass {} is negative", body.mass)
                                                       : fmt::format("its {} is not a finite number; {}",
                                                                     quantity, skip_invalid_advice)));
}

}  // namespace motes
