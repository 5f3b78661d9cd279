#include "sim/core/buffer.hpp"

#include <cstring>
#include <new>

#include "sim/core/error.hpp"
#include "sim/core/platform.hpp"
#include "sim/core/text.hpp"
#include "sim/cuda/gpu.hpp"

namespace motes {
namespace {

constexpr std::align_val_t alignment{256};

}  // namespace

Buffer::Buffer(Space space, std::size_t bytes) : data_(nullptr, Release{space}), bytes_(bytes) {
  if (bytes == 0) return;
  data_.reset(space == Space::pageable ? ::operator new(bytes, alignment, std::nothrow)
                                       : cuda::allocate(space, bytes));
  if (!data_) {
    throw OutOfMemory("could not get " + format_bytes(static_cast<double>(bytes)) +
                      (space == Space::device ? " of GPU memory" : " of main memory"));
  }
  if (space == Space::pageable) platform::prefer_large_pages(data_.get(), bytes);
}

void Buffer::Release::operator()(void* data) const noexcept {
  if (space == Space::pageable) {
    ::operator delete(data, alignment);
  } else {
    cuda::release(space, data);
  }
}

bool Buffer::fit(Space space, std::size_t bytes) {
  if (space == this->space() && bytes <= this->bytes() && bytes >= this->bytes() / 4) return false;
  data_.reset();  // first, so that the old and the new never need room together
  *this = Buffer(space, bytes);
  return true;
}

void copy_bytes(void* to, Space to_space, const void* from, Space from_space, std::size_t bytes) {
  if (bytes == 0) return;
  if (to_space == Space::device || from_space == Space::device) {
    cuda::copy(to, from, bytes);
  } else {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace motes
