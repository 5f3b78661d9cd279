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

}  // namespace

Buffer::Buffer(MemorySpace space, std::size_t bytes) : data_(nullptr, Release{space}), bytes_(bytes) {
  if (bytes == 0) return;
  data_.reset(space == MemorySpace::pageable ? ::operator new(bytes, alignment, std::nothrow)
                                             : cuda::allocate(space, bytes));
  if (!data_) {
    throw OutOfMemory("could not get " + format_bytes(static_cast<double>(bytes)) +
                      (space == MemorySpace::device ? " of GPU memory" : " of host memory"));
  }
  if (space == MemorySpace::pageable) platform::prefer_large_pages(data_.get(), bytes);
}

void Buffer::Release::operator()(void* data) const noexcept {
  if (space == MemorySpace::pageable) {
    ::operator delete(data, alignment);
  } else {
    cuda::release(space, data);
  }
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
