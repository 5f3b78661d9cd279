#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/core/body.hpp"
#include "sim/core/buffer.hpp"
#include "sim/core/path.hpp"

namespace motes {

// Arrays are this many elements long, or a multiple, so that SIMD loops need no remainder.
inline constexpr std::int64_t array_padding = 64;

constexpr std::int64_t round_up(std::int64_t value, std::int64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

// The state's arrays as loops and kernels see them.
template <class T>
struct Particles {
  Vec3Array<T> position;
  Vec3Array<T> velocity;
  T* mass;  // null where particles have none

  MOTES_HD void set(std::int64_t i, const BasicBody<T>& body) const {
    position.set(i, body.position);
    velocity.set(i, body.velocity);
    if (mass != nullptr) mass[i] = body.mass;
  }
};

// The particles, one array a quantity, in internal units, in the memory of the processor that steps them.
class State {
 public:
  State() = default;
  State(Space space, Precision precision, bool has_mass);

  static std::size_t bytes_per_particle(Precision precision, bool has_mass) {
    return size_of(precision) * (has_mass ? 7 : 6);
  }

  std::int64_t count = 0;
  double time = 0;

  [[nodiscard]] Space space() const { return space_; }
  [[nodiscard]] std::int64_t capacity() const { return capacity_; }
  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] std::span<const Buffer> arrays() const { return arrays_; }
  [[nodiscard]] std::size_t used_bytes_per_array() const { return bytes_for(count); }

  template <class T>
  [[nodiscard]] Particles<T> particles() const {
    const auto array = [&](std::size_t i) { return i < arrays_.size() ? arrays_[i].data<T>() : nullptr; };
    return {{array(0), array(1), array(2)}, {array(3), array(4), array(5)}, array(6)};
  }

  // Keeps the particles that fit. One array moves at a time, so it needs little room to spare.
  void set_capacity(std::int64_t capacity);
  // SIMD loops run on past the last particle, and stray bits there could be slow denormals.
  void clear_padding();
  [[nodiscard]] State copy_to(Space space) const;

  void read(std::int64_t first, std::span<Body> bodies) const;
  void write(std::int64_t first, std::span<const Body> bodies);

 private:
  [[nodiscard]] std::size_t bytes_for(std::int64_t particles) const {
    return static_cast<std::size_t>(particles) * size_of(precision_);
  }

  Space space_ = Space::pageable;
  Precision precision_ = Precision::f32;
  std::int64_t capacity_ = 0;
  std::vector<Buffer> arrays_;
};

}  // namespace motes
