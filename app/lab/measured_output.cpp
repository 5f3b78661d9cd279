#include "app/lab/measurement.hpp"
#include "app/lab/splatting_transfer.hpp"

namespace motes {
namespace {

// A base class, so that it is constructed before the transfer and outlives it.
struct OwnVertexBuffers {
  explicit OwnVertexBuffers(const gl::Info& info) : own_buffers(info) {}
  VertexBuffers own_buffers;
};

// NOLINTBEGIN(misc-multiple-inheritance)
struct MeasuredTransfer final : OwnVertexBuffers, VertexTransfer {
  explicit MeasuredTransfer(const Capabilities& capabilities)
      : OwnVertexBuffers(capabilities.opengl), VertexTransfer(&own_buffers, capabilities.draws_on_device) {}
};

struct MeasuredSplats final : OwnVertexBuffers, SplattingTransfer {
  explicit MeasuredSplats(const Capabilities& capabilities)
      : OwnVertexBuffers(capabilities.opengl), SplattingTransfer(own_buffers, capabilities.draws_on_device) {}
};
// NOLINTEND(misc-multiple-inheritance)

}  // namespace

std::unique_ptr<VertexOutput> make_measured_output(const Capabilities& capabilities, bool splats) {
  if (!capabilities.has_opengl())
    return std::make_unique<VertexTransfer>(nullptr, capabilities.draws_on_device);
  if (splats) return std::make_unique<MeasuredSplats>(capabilities);
  return std::make_unique<MeasuredTransfer>(capabilities);
}

}  // namespace motes
