#include "sim/core/state.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <numeric>

namespace motes {
namespace {

// Calls `use(value, member)` with each value of a column and the matching member of its body. The member is
// selected outside the loop.
template <class T, class AnyBody, class Use>
void zip_with_bodies(std::size_t array, std::vector<T>& values, std::span<AnyBody> bodies, const Use& use) {
  if (array >= column::motion.size()) {
    for (std::size_t i = 0; i < bodies.size(); ++i) use(values[i], bodies[i].mass);
    return;
  }
  const auto vector = array < 3 ? &Body::position : &Body::velocity;
  const auto axis = std::array{&Vec3d::x, &Vec3d::y, &Vec3d::z}.at(array % 3);
  for (std::size_t i = 0; i < bodies.size(); ++i) use(values[i], (bodies[i].*vector).*axis);
}

bool is_in_body(const Columns& columns, std::size_t array) {
  return array < column::motion.size() || &columns[array] == &column::mass ||
         &columns[array] == &column::radius;
}

// Calls `use` with a vector of `count` numbers in the precision.
template <class Use>
void with_numbers(Precision precision, std::size_t count, const Use& use) {
  precision == Precision::f64 ? use(std::vector<double>(count)) : use(std::vector<float>(count));
}

void radii_to_masses(const Columns& columns, std::span<Body> bodies) {
  if (!columns.has(column::radius)) return;
  for (Body& body : bodies) body.mass *= unit_ball_volume * body.mass * body.mass;
}

}  // namespace

State::State(MemorySpace space, Precision precision, const Columns& columns)
    : columns_(columns), space_(std::move(space)), precision_(precision), arrays_(columns.size()) {}

std::size_t State::bytes_per_particle(Precision precision, const Columns& columns) {
  std::size_t total = 0;
  for (std::size_t i = 0; i < columns.size(); ++i) total += columns[i].bytes(precision);
  return total;
}

std::size_t State::bytes() const {
  std::size_t total = 0;
  for (const Buffer& array : arrays_) total += array.bytes();
  return total;
}

void State::set_capacity(std::int64_t capacity) {
  capacity = round_up(capacity, array_padding);
  count = std::min(count, capacity);
  capacity_ = std::min(capacity_, capacity);  // stays valid for every array if an allocation fails
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    Buffer moved(space_, bytes_for(i, capacity));
    moved.copy_from(arrays_[i], used_bytes(i));
    arrays_[i] = std::move(moved);
  }
  capacity_ = capacity;
}

void State::clear_padding() {
  if (!space_->on_host() || count == 0) return;
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    std::memset(arrays_[i].data() + used_bytes(i), 0, bytes_for(i, round_up(count, array_padding) - count));
  }
}

void State::clear_records() {
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    if (columns_[i].records != nullptr) arrays_[i].clear();
  }
}

State State::copy_to(const MemorySpace& space) const {
  State copy(space, precision_, columns_);
  copy.set_capacity(count);
  copy.assign(*this);
  return copy;
}

void State::convert_array(std::size_t array, const State& other) {
  constexpr std::int64_t piece = 1 << 16;
  for (std::int64_t first = 0; first < other.count; first += piece) {
    const std::int64_t size = std::min(piece, other.count - first);
    if (const Column::Records* const records = columns_[array].records) {
      std::vector<std::byte> from(other.bytes_for(array, size));
      std::vector<std::byte> to(bytes_for(array, size));
      other.arrays_[array].read(from, other.bytes_for(array, first));
      records->convert(to, from, precision_);
      arrays_[array].write(to, bytes_for(array, first));
      continue;
    }
    with_numbers(other.precision_, size, [&](auto from) {
      other.arrays_[array].read(from, first);
      with_numbers(precision_, size, [&]<class T>(std::vector<T> to) {
        std::ranges::transform(from, to.begin(), [](double value) { return static_cast<T>(value); });
        arrays_[array].write(to, first);
      });
    });
  }
}

void State::assign(const State& other) {
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    if (bytes_for(i, 1) == other.bytes_for(i, 1)) {
      arrays_[i].copy_from(other.arrays_[i], other.used_bytes(i));
    } else {
      convert_array(i, other);
    }
  }
  count = other.count;
  time = other.time;
  series_position = other.series_position;
  extra = other.extra;
}

State State::in_id_order() const {
  State copy = copy_to(host_space());
  if (!columns_.has(column::id)) return copy;
  const std::shared_ptr<void> keep_ids = copy.array(column::id).share();
  const auto* const ids = copy.data<std::uint32_t>(column::id);
  for (std::size_t array = 0; array < arrays_.size(); ++array) {
    if (columns_[array].records != nullptr) continue;
    const std::size_t width = bytes_for(array, 1);
    Buffer ordered(host_space(), copy.arrays_[array].bytes());
    for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i)
      std::memcpy(ordered.data() + ids[i] * width, copy.arrays_[array].data() + i * width, width);
    copy.arrays_[array] = std::move(ordered);
  }
  return copy;
}

void State::read(std::int64_t first, std::span<Body> bodies) const {
  for (Body& body : bodies) body.mass = 1;
  with_numbers(precision_, bodies.size(), [&](auto values) {
    for (std::size_t array = 0; array < arrays_.size(); ++array) {
      if (!is_in_body(columns_, array)) continue;
      arrays_[array].read(values, first);
      zip_with_bodies(array, values, bodies, [](double value, double& quantity) { quantity = value; });
    }
  });
  radii_to_masses(columns_, bodies);
}

std::vector<Body> State::read_spread(std::int64_t wanted, std::int64_t run_length) const {
  const std::int64_t size = std::min(count, wanted);
  std::vector<Body> bodies(static_cast<std::size_t>(size));
  for (Body& body : bodies) body.mass = 1;
  if (bodies.empty()) return bodies;
  with_numbers(precision_, bodies.size(), [&]<class T>(const std::vector<T>& one_array) {
    std::map<std::size_t, std::vector<T>> values;
    std::vector<Memory::Read> reads;
    for (std::size_t array = 0; array < arrays_.size(); ++array) {
      if (!is_in_body(columns_, array)) continue;
      const std::span all(values[array] = one_array);
      for (std::int64_t first = 0; first < size; first += run_length) {
        const auto run = all.subspan(first, std::min(run_length, size - first));
        reads.push_back({arrays_[array].data(), static_cast<std::size_t>(first * count / size) * sizeof(T),
                         std::as_writable_bytes(run)});
      }
    }
    space_->read_all(reads);
    for (auto& [array, numbers] : values)
      zip_with_bodies(array, numbers, std::span(bodies),
                      [](double value, double& quantity) { quantity = value; });
  });
  radii_to_masses(columns_, bodies);
  return bodies;
}

void State::for_chunks(const std::function<void(std::int64_t first, std::span<Body>)>& use) const {
  // Small enough to stay in cache, but larger on the GPU, where each copy has a fixed cost.
  const std::int64_t size = space_->on_host() ? 1 << 12 : 1 << 18;
  std::vector<Body> chunk;
  for (std::int64_t first = 0; first < count; first += size) {
    chunk.resize(static_cast<std::size_t>(std::min(size, count - first)));
    read(first, chunk);
    use(first, chunk);
  }
}

// Writes what the bodies have of the first `arrays` columns. Any other column of numbers is zeroed.
void State::write_arrays(std::int64_t first, std::span<const Body> bodies, std::size_t arrays) {
  with_numbers(precision_, bodies.size(), [&]<class T>(std::vector<T> values) {
    for (std::size_t array = 0; array < arrays; ++array) {
      const Column& column = columns_[array];
      if (&column == &column::id || column.records != nullptr) continue;
      if (&column == &column::radius) {
        zip_with_bodies(array, values, bodies, [](T& radius, double mass) {
          radius = static_cast<T>(std::cbrt(mass / unit_ball_volume));
        });
      } else if (is_in_body(columns_, array)) {
        zip_with_bodies(array, values, bodies,
                        [](T& value, double quantity) { value = static_cast<T>(quantity); });
      } else {
        std::ranges::fill(values, T{0});
      }
      arrays_[array].write(values, first);
    }
  });
}

void State::write_motion(std::span<const Body> bodies) {
  write_arrays(0, bodies, column::motion.size());
}

void State::write(std::int64_t first, std::span<const Body> bodies) {
  write_arrays(first, bodies, arrays_.size());
  if (!columns_.has(column::id)) return;
  std::vector<std::uint32_t> indices(bodies.size());
  std::iota(indices.begin(), indices.end(), static_cast<std::uint32_t>(first));
  array(column::id).write(indices, first);
}

}  // namespace motes
