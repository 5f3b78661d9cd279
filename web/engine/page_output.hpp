#pragma once

#include "app/runner/vertex_output.hpp"
#include "render/view/displayed_state.hpp"
#include "sim/simulation/machine.hpp"

namespace motes::web {

// The vertices of the latest state. They are drawn from the GPU's buffer if there is one.
struct PageVertices {
  Buffer on_gpu = {};
  Buffer on_host = {};
  bool host_is_current = false;
  bool upload_is_due = false;
  DisplayedState displayed = {};
  // If set, it is called when the kernel that writes the vertices has been queued, and before it is waited for.
  std::function<void(const StepContext&)> on_queued = nullptr;

  void upload();  // if it is due
};

// Whose time the upload of the host's vertices counts towards.
enum class Upload : std::uint8_t { with_step, with_drawing };

// Carries a step's vertices to where they are drawn:
//   webgpu                   the kernel writes the buffer that the renderer reads
//   webgpu, with copies      GPU memory -> download -> host memory -> upload
//   cpu                      host memory -> upload, unless the CPU draws
class PageOutput : public VertexOutput {
 public:
  // Without a `machine`, nothing is drawn, and the vertices stay in the memory of the processor that steps.
  PageOutput(std::shared_ptr<PageVertices> vertices, const Machine* machine, Upload upload = Upload::with_step)
      : vertices_(std::move(vertices)), machine_(machine), upload_(upload) {}

  void trim(const SimulationConfig& config) override;
  void reserve(const SimulationConfig& config, std::int64_t spare_up_to) override;
  VertexRanges open(const StepContext& context) override;
  void close(const StepContext& context) override;
  [[nodiscard]] MemoryUse bytes_per_particle(const ExecutionConfig& execution) const override;
  [[nodiscard]] MemoryUse memory() const override;
  void wait_for_drawing(const ExecutionConfig& /*execution*/) override {}  // a frame begins with that
  void discard() override { *vertices_ = {.on_queued = vertices_->on_queued}; }

 private:
  [[nodiscard]] bool uses_gpu(const ExecutionConfig& execution) const {
    return execution.on_gpu() || (machine_ != nullptr && machine_->has(Backend::webgpu));
  }

  std::shared_ptr<PageVertices> vertices_;
  const Machine* machine_;
  Upload upload_;
  VertexRange range_;
};

}  // namespace motes::web
