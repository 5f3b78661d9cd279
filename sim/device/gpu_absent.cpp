#include "sim/base/error.hpp"
#include "sim/device/gpu.hpp"

namespace motes {
namespace {

constexpr const char* cause = "this build has no CUDA";

[[noreturn]] void refuse() {
  throw GpuError(cause);
}

}  // namespace

ProfilerRange::ProfilerRange(const char* /*name*/) {}
ProfilerRange::~ProfilerRange() {}  // NOLINT(modernize-use-equals-default): not trivial with CUDA

GpuList detect_gpus(std::optional<int> /*wanted*/) {
  GpuList list;
  list.limitation = {cause,
                     "With an NVIDIA card, install its driver (525 or later) and run ./motes again, or use "
                     "CMake's cuda preset."};
  return list;
}

namespace cuda {

void select_device(int /*index*/) {
  refuse();
}
void* allocate(MemorySpace /*space*/, std::size_t /*bytes*/) {
  refuse();
}
void release(MemorySpace /*space*/, void* /*data*/) noexcept {}
void copy(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) {
  refuse();
}
void clear(void* /*data*/, std::size_t /*bytes*/) {
  refuse();
}
std::uint64_t free_memory() {
  refuse();
}
void wait_for_device() {
  refuse();
}
bool is_lost(int /*device*/) noexcept {
  return false;
}

}  // namespace cuda

struct GpuQueue::Handles {};

// NOLINTBEGIN(readability-convert-member-functions-to-static): the CUDA versions use members

GpuQueue::GpuQueue(int /*device*/) {
  refuse();
}
GpuQueue::~GpuQueue() = default;
CUstream_st* GpuQueue::stream() const {
  refuse();
}
void GpuQueue::begin() {
  refuse();
}
void GpuQueue::end(const Task& /*task*/) {
  refuse();
}
void GpuQueue::copy(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) const {
  refuse();
}
void GpuQueue::wait() const {
  refuse();
}
void GpuQueue::finish(Timeline& /*timeline*/) {
  refuse();
}
// NOLINTEND(readability-convert-member-functions-to-static)

}  // namespace motes
