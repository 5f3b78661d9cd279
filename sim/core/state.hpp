#pragma once

#include <cstdint>
#include <functional>
#include <numbers>
#include <span>
#include <vector>

#include "sim/core/any_value.hpp"
#include "sim/core/body.hpp"
#include "sim/core/columns.hpp"
#include "sim/device/buffer.hpp"

namespace motes {

// Array lengths are multiples of this, so that SIMD loops need no remainder loop.
inline constexpr std::int64_t array_padding = 64;

constexpr std::int64_t round_up(std::int64_t value, std::int64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

inline constexpr double unit_ball_volume = 4 * std::numbers::pi / 3;

// The state's arrays as loops and kernels see them.
template <class T>
struct Particles {
  Vec3Array<T> position;
  Vec3Array<T> velocity;
  T* mass;  // each of these is null if the state has no such column
  T* radius;
  std::uint32_t* id;

  MOTES_HD void set(std::int64_t i, const BasicBody<T>& body) const {
    position.set(i, body.position);
    velocity.set(i, body.velocity);
    if (mass != nullptr) mass[i] = body.mass;
  }
};

// Particle state: a structure of arrays in internal units, kept in the memory of the processor that steps it.
class State {
 public:
  State() = default;
  State(MemorySpace space, Precision precision, const Columns& columns);

  static std::size_t bytes_per_particle(Precision precision, const Columns& columns);

  std::int64_t count = 0;
  double time = 0;
  double series_position = 0;  // how many files of a saved series have been played, with any fraction
  AnyValue extra;              // what else changes in the model family's scenes

  [[nodiscard]] const MemorySpace& space() const { return space_; }
  [[nodiscard]] Precision precision() const { return precision_; }
  [[nodiscard]] std::int64_t capacity() const { return capacity_; }
  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] std::span<const Buffer> arrays() const { return arrays_; }
  [[nodiscard]] std::size_t used_bytes(std::size_t array) const { return bytes_for(array, count); }

  [[nodiscard]] const Columns& columns() const { return columns_; }
  [[nodiscard]] const Buffer& array(const Column& column) const {
    return arrays_.at(columns_.index_of(column));
  }

  // See Buffer::data. Null if there is no such column.
  template <class T>
  [[nodiscard]] T* data(const Column& column) const {
    return columns_.has(column) ? array(column).data<T>() : nullptr;
  }

  template <class T>
  [[nodiscard]] Particles<T> particles() const {
    const auto motion = [&](std::size_t i) { return arrays_[i].data<T>(); };
    return {{motion(0), motion(1), motion(2)},
            {motion(3), motion(4), motion(5)},
            data<T>(column::mass),
            data<T>(column::radius),
            data<std::uint32_t>(column::id)};
  }

  void clear_records();

  // Keeps the particles that fit. It reallocates one array at a time, to limit peak memory.
  void set_capacity(std::int64_t capacity);
  // After a failure to grow, some arrays are longer than the others.
  [[nodiscard]] bool is_uneven() const {
    return bytes() > bytes_per_particle(precision_, columns_) * static_cast<std::size_t>(capacity_);
  }
  // SIMD loops read past the last particle, and uninitialised values there could be slow denormals.
  void clear_padding();
  [[nodiscard]] State copy_to(const MemorySpace& space) const;

  // Copies the particles, the clocks and `extra` of a state with the same columns, in any space and precision.
  void assign(const State& other);

  // A copy in host memory, sorted by id.
  [[nodiscard]] State in_id_order() const;

  void read(std::int64_t first, std::span<Body> bodies) const;
  void write(std::int64_t first, std::span<const Body> bodies);
  void write_motion(std::span<const Body> bodies);  // only their positions and velocities

  // Up to `wanted` bodies, in runs that are spread evenly over the particles.
  [[nodiscard]] std::vector<Body> read_spread(std::int64_t wanted, std::int64_t run_length) const;
  // Reads all the particles, in chunks.
  void for_chunks(const std::function<void(std::int64_t first, std::span<Body>)>& use) const;

 private:
  [[nodiscard]] std::size_t bytes_for(std::size_t array, std::int64_t particles) const {
    return static_cast<std::size_t>(particles) * columns_[array].bytes(precision_);
  }
  void write_arrays(std::int64_t first, std::span<const Body> bodies, std::size_t arrays);
  void convert_array(std::size_t array, const State& other);

  Columns columns_;
  MemorySpace space_ = host_space();
  Precision precision_ = Precision::f32;
  std::int64_t capacity_ = 0;
  std::vector<Buffer> arrays_;
};

}  // namespace motes
