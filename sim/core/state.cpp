#include "sim/core/state.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

namespace motes {
namespace {

constexpr std::size_t mass_array = 6;

// Calls `use(value, member)` with each element of one array and the matching member of its body. The member
// is selected outside the loop.
template <class T, class AnyBody, class Use>
void zip_with_bodies(std::size_t array, std::vector<T>& values, std::span<AnyBody> bodies, const Use& use) {
  if (array == mass_array) {
    for (std::size_t i = 0; i < bodies.size(); ++i) use(values[i], bodies[i].mass);
    return;
  }
  const auto vector = array < 3 ? &Body::position : &Body::velocity;
  const auto axis = std::array{&Vec3d::x, &Vec3d::y, &Vec3d::z}.at(array % 3);
  for (std::size_t i = 0; i < bodies.size(); ++i) use(values[i], (bodies[i].*vector).*axis);
}

template <class T>
void read_arrays(std::span<const Buffer> arrays, std::int64_t first, std::span<Body> bodies) {
  std::vector<T> values(bodies.size());
  for (std::size_t array = 0; array < arrays.size(); ++array) {
    copy_bytes(values.data(), MemorySpace::pageable, arrays[array].data<T>() + first, arrays[array].space(),
               values.size() * sizeof(T));
    zip_with_bodies(array, values, bodies, [](T value, double& quantity) { quantity = value; });
  }
}

template <class T>
void write_arrays(std::span<const Buffer> arrays, std::int64_t first, std::span<const Body> bodies) {
  std::vector<T> values(bodies.size());
  for (std::size_t array = 0; array < arrays.size(); ++array) {
    zip_with_bodies(array, values, bodies, [](T& value, double quantity) { value = static_cast<T>(quantity); });
    copy_bytes(arrays[array].data<T>() + first, arrays[array].space(), values.data(), MemorySpace::pageable,
               values.size() * sizeof(T));
  }
}

template <class To, class From>
void convert_contacts(const State& to, const State& from) {
  std::vector<ContactHistory<From>> old(4096);
  std::vector<ContactHistory<To>> converted(old.size());
  for (std::int64_t first = 0; first < from.count; first += std::ssize(old)) {
    const auto count = static_cast<std::size_t>(std::min<std::int64_t>(std::ssize(old), from.count - first));
    copy_bytes(old.data(), MemorySpace::pageable, from.contacts<From>() + first, from.space(),
               count * sizeof(old[0]));
    for (std::size_t i = 0; i < count; ++i) converted[i].assign(old[i]);
    copy_bytes(to.contacts<To>() + first, to.space(), converted.data(), MemorySpace::pageable,
               count * sizeof(converted[0]));
  }
}

}  // namespace

State::State(MemorySpace space, Precision precision, Columns columns)
    : columns_(columns),
      space_(space),
      precision_(precision),
      arrays_(numbers_in(columns) + (columns.id ? 1 : 0) + (columns.contacts ? 1 : 0)) {}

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
    copy_bytes(moved.data(), space_, arrays_[i].data(), space_, used_bytes(i));
    arrays_[i] = std::move(moved);
  }
  capacity_ = capacity;
}

void State::clear_padding() {
  if (space_ == MemorySpace::device || count == 0) return;
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    std::memset(arrays_[i].data() + used_bytes(i), 0, bytes_for(i, round_up(count, array_padding) - count));
  }
}

void State::clear_contacts() {
  if (columns_.contacts) arrays_.back().clear();
}

State State::copy_to(MemorySpace space) const {
  State copy(space, precision_, columns_);
  copy.set_capacity(count);
  copy.assign(*this);
  return copy;
}

void State::assign(const State& other) {
  if (other.precision_ == precision_) {
    for (std::size_t i = 0; i < arrays_.size(); ++i)
      copy_bytes(arrays_[i].data(), space_, other.arrays_[i].data(), other.space_, other.used_bytes(i));
  } else {
    other.for_chunks([&](std::int64_t first, std::span<Body> chunk) { write(first, chunk); });
    if (columns_.id)
      copy_bytes(ids(), space_, other.ids(), other.space_, other.used_bytes(numbers_in(columns_)));
    if (columns_.contacts)
      (precision_ == Precision::f64 ? convert_contacts<double, float> : convert_contacts<float, double>)(*this,
                                                                                                         other);
  }
  count = other.count;
  time = other.time;
  container_clock = other.container_clock;
  container_pose = other.container_pose;
  series_position = other.series_position;
}

State State::in_id_order() const {
  State copy = copy_to(MemorySpace::pageable);
  if (!columns_.id) return copy;
  // The ids follow the numbers, so they move last. The contacts are in order already.
  for (std::size_t array = 0; array <= numbers_in(columns_); ++array) {
    const std::size_t width = bytes_for(array, 1);
    Buffer ordered(MemorySpace::pageable, copy.arrays_[array].bytes());
    for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i)
      std::memcpy(ordered.data() + copy.ids()[i] * width, copy.arrays_[array].data() + i * width, width);
    copy.arrays_[array] = std::move(ordered);
  }
  return copy;
}

void State::read(std::int64_t first, std::span<Body> bodies) const {
  for (Body& body : bodies) body.mass = 1;
  (precision_ == Precision::f64 ? read_arrays<double>
                                : read_arrays<float>)(arrays().first(numbers_in(columns_)), first, bodies);
  if (columns_.size != Columns::Size::radius) return;
  for (Body& body : bodies) body.mass *= unit_ball_volume * body.mass * body.mass;
}

void State::for_chunks(const std::function<void(std::int64_t first, std::span<Body>)>& use) const {
  // Small enough to stay in cache, but larger on the GPU, where each copy has a fixed cost.
  const std::int64_t size = space_ == MemorySpace::device ? 1 << 18 : 1 << 12;
  std::vector<Body> chunk;
  for (std::int64_t first = 0; first < count; first += size) {
    chunk.resize(static_cast<std::size_t>(std::min(size, count - first)));
    read(first, chunk);
    use(first, chunk);
  }
}

void State::write_motion(std::span<const Body> bodies) {
  (precision_ == Precision::f64 ? write_arrays<double> : write_arrays<float>)(arrays().first(mass_array), 0,
                                                                              bodies);
}

void State::write(std::int64_t first, std::span<const Body> bodies) {
  std::vector<Body> stored(bodies.begin(), bodies.end());
  if (columns_.size == Columns::Size::radius) {
    for (Body& body : stored) body.mass = std::cbrt(body.mass / unit_ball_volume);
  }
  (precision_ == Precision::f64 ? write_arrays<double>
                                : write_arrays<float>)(arrays().first(numbers_in(columns_)), first, stored);
  if (!columns_.id) return;
  std::vector<std::uint32_t> indices(bodies.size());
  std::iota(indices.begin(), indices.end(), static_cast<std::uint32_t>(first));
  copy_bytes(ids() + first, space_, indices.data(), MemorySpace::pageable,
             indices.size() * sizeof(std::uint32_t));
}

}  // namespace motes
