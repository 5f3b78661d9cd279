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

  [[nodiscard]] std::size_t bytes() const { return data_ ? bytes_ : 0; }
  [[nodiscard]] MemorySpace space() const { return data_.get_deleter().space; }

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
  struct Release {
    MemorySpace space;
    void operator()(void* data) const noexcept;
  };

  std::unique_ptr<void, Release> data_{nullptr, Release{MemorySpace::pageable}};
  std::size_t bytes_ = 0;
};

// A synchronous copy between any two memory spaces.
void copy_bytes(void* to, MemorySpace to_space, const void* from, MemorySpace from_space, std::size_t bytes);

}  // namespace motes
