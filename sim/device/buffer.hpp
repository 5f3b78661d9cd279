#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace motes {

enum class MemorySpace : std::uint8_t { pageable, pinned, device };

// In bytes.
struct MemoryUse {
  double host = 0;
  double device = 0;

  MemoryUse operator+(const MemoryUse& more) const { return {host + more.host, device + more.device}; }
};

// Uninitialised memory, aligned for any SIMD width. Allocation throws OutOfMemory.
class Buffer {
 public:
  Buffer() = default;
  Buffer(MemorySpace space, std::size_t bytes);
  ~Buffer() = default;
  Buffer(Buffer&&) = default;
  Buffer& operator=(Buffer&&) = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  [[nodiscard]] std::size_t bytes() const { return data_ ? bytes_ : 0; }
  [[nodiscard]] MemorySpace space() const { return space_; }

  // Keeps the memory allocated, even after the buffer has let go of it.
  [[nodiscard]] std::shared_ptr<void> share() const { return data_; }

  template <class T = std::byte>
  [[nodiscard]] T* data() const {
    return static_cast<T*>(data_.get());
  }

  // Reallocates if the buffer is too small or over four times too large. Returns true if so: the contents are
  // lost.
  bool fit(MemorySpace space, std::size_t bytes);

  // Sets every byte to zero, synchronously.
  void clear() const;

 private:
  std::shared_ptr<void> data_;
  MemorySpace space_ = MemorySpace::pageable;
  std::size_t bytes_ = 0;
};

// A synchronous copy between any two memory spaces.
void copy_bytes(void* to, MemorySpace to_space, const void* from, MemorySpace from_space, std::size_t bytes);

}  // namespace motes
