#include "sim/core/state.hpp"

#include <algorithm>
#include <cstring>

namespace motes {
namespace {

constexpr std::size_t mass_array = 6;

template <class AnyBody>
auto& quantity(AnyBody& body, std::size_t array) {
  if (array == mass_array) return body.mass;
  auto& vector = array < 3 ? body.position : body.velocity;
  if (array % 3 == 0) return vector.x;
  return array % 3 == 1 ? vector.y : vector.z;
}

template <class T>
void read_arrays(std::span<const Buffer> arrays, std::int64_t first, std::span<Body> bodies) {
  std::vector<T> values(bodies.size());
  for (std::size_t array = 0; array < arrays.size(); ++array) {
    copy_bytes(values.data(), Space::pageable, arrays[array].data<T>() + first, arrays[array].space(),
               values.size() * sizeof(T));
    for (std::size_t i = 0; i < bodies.size(); ++i) quantity(bodies[i], array) = values[i];
  }
}

template <class T>
void write_arrays(std::span<const Buffer> arrays, std::int64_t first, std::span<const Body> bodies) {
  std::vector<T> values(bodies.size());
  for (std::size_t array = 0; array < arrays.size(); ++array) {
    for (std::size_t i = 0; i < bodies.size(); ++i) values[i] = static_cast<T>(quantity(bodies[i], array));
    copy_bytes(arrays[array].data<T>() + first, arrays[array].space(), values.data(), Space::pageable,
               values.size() * sizeof(T));
  }
}

}  // namespace

State::State(Space space, Precision precision, bool has_mass)
    : space_(space), precision_(precision), arrays_(has_mass ? mass_array + 1 : mass_array) {}

std::size_t State::bytes() const {
  std::size_t total = 0;
  for (const Buffer& array : arrays_) total += array.bytes();
  return total;
}

void State::set_capacity(std::int64_t capacity) {
  capacity = round_up(capacity, array_padding);
  count = std::min(count, capacity);
  capacity_ = std::min(capacity_, capacity);  // what every array has, should one fail to grow
  for (Buffer& array : arrays_) {
    Buffer moved(space_, bytes_for(capacity));
    copy_bytes(moved.data(), space_, array.data(), space_, bytes_for(count));
    array = std::move(moved);
  }
  capacity_ = capacity;
}

void State::clear_padding() {
  if (space_ == Space::device || count == 0) return;
  for (const Buffer& array : arrays_) {
    std::memset(array.data() + bytes_for(count), 0, bytes_for(round_up(count, array_padding) - count));
  }
}

State State::copy_to(Space space) const {
  State copy(space, precision_, arrays_.size() > mass_array);
  copy.set_capacity(count);
  copy.count = count;
  copy.time = time;
  for (std::size_t i = 0; i < arrays_.size(); ++i) {
    copy_bytes(copy.arrays_[i].data(), space, arrays_[i].data(), space_, bytes_for(count));
  }
  return copy;
}

void State::read(std::int64_t first, std::span<Body> bodies) const {
  for (Body& body : bodies) body.mass = 1;
  (precision_ == Precision::f64 ? read_arrays<double> : read_arrays<float>)(arrays_, first, bodies);
}

void State::write(std::int64_t first, std::span<const Body> bodies) {
  (precision_ == Precision::f64 ? write_arrays<double> : write_arrays<float>)(arrays_, first, bodies);
}

}  // namespace motes
