#include "sim/device/buffer.hpp"

#include <cstring>
#include <new>

#include "sim/base/error.hpp"
#include "sim/base/platform.hpp"
#include "sim/base/text.hpp"
#include "sim/device/gpu.hpp"

namespace motes {
namespace {

constexpr std::align_val_t alignment{256};

void release(MemorySpace space, void* data) noexcept {
  if (space == MemorySpace::pageable) {
    ::operator delete(data, alignment);
  } else {
    cuda::release(space, data);
  }
}

}  // namespace

Buffer::Buffer(MemorySpace space, std::size_t bytes) : space_(space), bytes_(bytes) {
  if (bytes == 0) return;
  void* const data = space == MemorySpace::pageable ? ::operator new(bytes, alignment, std::nothrow)
                                                    : cuda::allocate(space, bytes);
  if (data == nullptr) {
    throw OutOfMemory("could not get " + format_bytes(static_cast<double>(bytes)) +
                      (space == MemorySpace::device ? " of GPU memory" : " of host memory"));
  }
  data_.reset(data, [space](void* own) { release(space, own); });
  if (space == MemorySpace::pageable) platform::prefer_large_pages(data, bytes);
}

bool Buffer::fit(MemorySpace space, std::size_t bytes) {
  if (space == this->space() && bytes <= this->bytes() && bytes >= this->bytes() / 4) return false;
  data_.reset();  // free first, so that the two allocations never coexist
  *this = Buffer(space, bytes);
  return true;
}

void Buffer::clear() const {
  if (!data_) return;
  if (space() == MemorySpace::device) {
    cuda::clear(data(), bytes_);
  } else {
    std::memset(data(), 0, bytes_);
  }
}

void copy_bytes(void* to, MemorySpace to_space, const void* from, MemorySpace from_space, std::size_t bytes) {
  if (bytes == 0) return;
  if (to_space == MemorySpace::device || from_space == MemorySpace::device) {
    cuda::copy(to, from, bytes);
  } else {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace motes
