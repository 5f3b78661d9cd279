#pragma once

#include <algorithm>
#include <vector>

#include "app/runner/vertex_output.hpp"
#include "app/runner/worker.hpp"
#include "render/view/vertex_buffers.hpp"
#include "sim/base/platform.hpp"
#include "sim/webgpu/splatter.hpp"

namespace motes {

// Carries a step's vertices to OpenGL in the configured transfer mode, and times each part of the route:
//   cpu                    host memory -> upload
//   interop                map -> the kernel writes OpenGL's memory -> unmap
//   fused                  the same, but the kernel writes the image's sums in place of vertices
//   pinned and the others  GPU memory -> download -> host memory -> upload
//   pageable on WebGPU     the same, but a large point cloud is first splatted, and only its image is copied
class VertexTransfer : public VertexOutput {
 public:
  // Gives the view to splat a state for. Without one, its vertices are transferred.
  using PlanFused = std::function<std::optional<FusedView>(const DisplayedState&, SumRoute)>;

  // Gives the bytes of render targets that drawing a scene has yet to allocate.
  using PlanTargets = std::function<double(const Scene&)>;

  // `on_device` says that OpenGL's memory is the CUDA device's; otherwise it is taken to be the host's.
  // With no `buffers`, for a machine without OpenGL, vertices go only as far as host memory.
  VertexTransfer(VertexBuffers* buffers, bool on_device, OnGlThread on_gl_thread = call_directly,
                 PlanFused plan_fused = nullptr, PlanTargets plan_targets = nullptr)
      : buffers_(buffers),
        on_device_(on_device),
        on_gl_thread_(std::move(on_gl_thread)),
        plan_fused_(std::move(plan_fused)),
        plan_targets_(std::move(plan_targets)) {}

  void trim(const SimulationConfig& config) override;
  void reserve(const SimulationConfig& config, std::int64_t spare_up_to) override;
  VertexRanges open(const StepContext& context) override;
  void open_early(const StepContext& context) override;
  std::optional<SplatTarget> open_image(const StepContext& context, double time) override;
  void close(const StepContext& context) override;
  [[nodiscard]] MemoryUse bytes_per_particle(const ExecutionConfig& execution) const override;
  [[nodiscard]] MemoryUse memory() const override;
  [[nodiscard]] MemoryUse unallocated_targets(const SimulationConfig& config) override;
  [[nodiscard]] bool is_stale() const override;
  void wait_for_drawing(const ExecutionConfig& execution) override;
  void discard() override;

 private:
  void fit_buffers(const ExecutionConfig& execution, std::int64_t count, std::int64_t spare_up_to);
  void fit_host_memory(const ExecutionConfig& execution, std::size_t bytes);
  [[nodiscard]] std::optional<FusedView> plan_packed_image(const ExecutionConfig& execution,
                                                           const DisplayedState& next) const;
  bool copy_image(const StepContext& context);
  void transfer_vertices(const StepContext& context);
  [[nodiscard]] MemoryUse in_opengl(double bytes) const;

  VertexBuffers* buffers_;
  bool on_device_;
  OnGlThread on_gl_thread_;
  PlanFused plan_fused_;
  PlanTargets plan_targets_;
  std::optional<FusedView> fused_;  // of the step that is open
  int upload_threads_ = std::min(platform::usable_cores(), 8);
  std::int64_t capacity_ = 0;
  Buffer on_host_;
  Buffer on_gpu_;
  std::optional<webgpu::Splatter> splatter_;
  std::vector<VertexRange> ranges_;
};

}  // namespace motes
