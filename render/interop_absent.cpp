#include "render/interop.hpp"

namespace motes {
namespace {

[[noreturn]] void refuse() {
  throw InteropRefused(detect_gpus().limitation.cause);
}

}  // namespace

std::optional<int> cuda_device_of_context() {
  return std::nullopt;
}

std::optional<Limitation> try_interop(const gl::Info& /*info*/, int /*device*/) {
  return detect_gpus().limitation;
}

struct Interop::Handles {};

// NOLINTBEGIN(readability-convert-member-functions-to-static): they stand in for ones that are not

Interop::Interop(int device) : device_(device) {
  refuse();
}
Interop::~Interop() = default;
std::size_t Interop::size() const {
  refuse();
}
void Interop::add(GLuint /*buffer*/) {
  refuse();
}
void Interop::keep_first(std::size_t /*buffers*/) {
  refuse();
}
std::vector<void*> Interop::map() {
  refuse();
}
void Interop::unmap() {
  refuse();
}
// NOLINTEND(readability-convert-member-functions-to-static)

}  // namespace motes
