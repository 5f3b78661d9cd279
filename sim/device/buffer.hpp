#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <ranges>
#include <span>

namespace motes {

// In bytes.
struct MemoryUse {
  double host = 0;
  double device = 0;

  MemoryUse operator+(const MemoryUse& more) const { return {host + more.host, device + more.device}; }
};

// One kind of memory, such as the host's or a GPU's. An allocation is known by a handle, which is an address
// only where the API has addresses. Every call is synchronous, and comes after the work already queued.
class Memory {
 public:
  Memory() = default;
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  virtual ~Memory() = default;

  // Whether the CPU can use a handle as a pointer.
  [[nodiscard]] virtual bool on_host() const = 0;

  [[nodiscard]] virtual void* allocate(std::size_t bytes) const = 0;  // null if memory has run out
  virtual void release(void* handle) const noexcept = 0;

  virtual void read(const void* handle, std::size_t offset, std::span<std::byte> to) const = 0;
  // The same for several ranges. A device whose round trip is slow reads small ones together.
  struct Read {
    const void* handle;
    std::size_t offset;
    std::span<std::byte> to;
  };
  virtual void read_all(std::span<const Read> reads) const {
    for (const Read& one : reads) read(one.handle, one.offset, one.to);
  }
  virtual void write(void* handle, std::size_t offset, std::span<const std::byte> from) const = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes) const = 0;
  virtual void clear(void* handle, std::size_t bytes) const = 0;
};

using MemorySpace = std::shared_ptr<const Memory>;

// Ordinary pageable memory, aligned for any SIMD width.
class HostMemory : public Memory {
 public:
  [[nodiscard]] bool on_host() const final { return true; }
  [[nodiscard]] void* allocate(std::size_t bytes) const override;
  void release(void* handle) const noexcept override;
  void read(const void* handle, std::size_t offset, std::span<std::byte> to) const final;
  void write(void* handle, std::size_t offset, std::span<const std::byte> from) const final;
  void copy(void* to, const void* from, std::size_t bytes) const final;
  void clear(void* handle, std::size_t bytes) const final;
};

const MemorySpace& host_space();

// Uninitialised memory. Allocation throws OutOfMemory.
class Buffer {
 public:
  Buffer() = default;
  Buffer(MemorySpace space, std::size_t bytes);
  ~Buffer() = default;
  // NOLINTNEXTLINE(*-move-constructor-init, cert-oop11-cpp): an empty buffer still has a memory space
  Buffer(Buffer&& other) noexcept : data_(std::move(other.data_)), space_(other.space_), bytes_(other.bytes_) {}
  Buffer& operator=(Buffer&& other) noexcept;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  // A buffer that holds a copy of `values`.
  template <std::ranges::contiguous_range Values>
  static Buffer holding(MemorySpace space, const Values& values) {
    Buffer buffer(std::move(space), std::span(values).size_bytes());
    buffer.write(values);
    return buffer;
  }

  [[nodiscard]] std::size_t bytes() const { return data_ ? bytes_ : 0; }
  [[nodiscard]] const MemorySpace& space() const { return space_; }

  // Keeps the memory allocated, even after the buffer has let go of it.
  [[nodiscard]] std::shared_ptr<void> share() const { return data_; }

  // The handle. Unless the memory is on the host, only code for its own device may use it.
  template <class T = std::byte>
  [[nodiscard]] T* data() const {
    return static_cast<T*>(data_.get());
  }

  // Reallocates if the buffer is too small or over four times too large. Returns true if so: the contents are
  // lost.
  bool fit(const MemorySpace& space, std::size_t bytes);

  // These are synchronous. `first` counts elements of the host's range.
  template <std::ranges::contiguous_range Values>
  void read(Values&& to, std::size_t first = 0) const {  // NOLINT(cppcoreguidelines-missing-std-forward)
    const std::span values(to);
    if (!values.empty()) space_->read(data(), first * sizeof(values[0]), std::as_writable_bytes(values));
  }
  template <std::ranges::contiguous_range Values>
  void write(const Values& from, std::size_t first = 0) const {
    const std::span values(from);
    if (!values.empty()) space_->write(data(), first * sizeof(values[0]), std::as_bytes(values));
  }
  void copy_from(const Buffer& other, std::size_t bytes) const;  // in any space
  void clear() const;

  template <class T>
  [[nodiscard]] T element(std::size_t index = 0) const {
    T value{};
    read(std::span(&value, 1), index);
    return value;
  }

 private:
  std::shared_ptr<void> data_;
  MemorySpace space_ = host_space();
  std::size_t bytes_ = 0;
};

}  // namespace motes
