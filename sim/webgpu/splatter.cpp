#include "sim/webgpu/splatter.hpp"

#include <algorithm>

#include "sim/core/packed_image.hpp"
#include "sim/webgpu/steps.hpp"

namespace motes::webgpu {
namespace {

// A group must add much to its table for that to pay.
constexpr std::uint32_t vertices_per_thread(bool high_contention) {
  return high_contention ? 64 : 2;
}

Kernel splat_kernel(bool high_contention) {
  return {Source{"splat.wgsl"}
              .flag("high_contention", high_contention)
              .constant("slots", high_contention ? 2048U : 1U)
              .constant("vertices_per_thread", vertices_per_thread(high_contention))
              .constant("dust_channel", SplatView::dust_channel)
              .constant("max_depth_gain", SplatView::max_depth_gain),
          "splat",
          {"vertices", "sums"}};
}

}  // namespace

SplatUniforms splat_uniforms(const SplatView& view, std::int64_t count) {
  const Occluder& globe = view.occluder;
  return {view.x,
          view.y,
          view.z,
          view.w,
          globe.centre,
          globe.radius,
          globe.eye,
          view.focus_depth,
          globe.to_sun,
          view.weight,
          view.width,
          view.height,
          view.has_dust ? 1U : 0U,
          view.bilinear ? 1U : 0U,
          view.slice_scale,
          static_cast<std::uint32_t>(count)};
}

Splatter::Splatter()
    : direct_(splat_kernel(false)),
      through_table_(splat_kernel(true)),
      pack_(Source{"pack_sums.wgsl"}.constant("first_pixel", std::uint32_t{leading_bytes / packed_pixel_bytes}),
            "pack_sums", {"sums", "image"}) {}

bool Splatter::can_splat(const StepContext& context, const SplatView& view) {
  const auto* const queue = dynamic_cast<const Queue*>(&context.queue);
  return queue != nullptr && view.sum_count() * sizeof(std::uint32_t) <= queue->max_binding_bytes();
}

const Buffer& Splatter::splat(const StepContext& context, const Buffer& vertices, const SplatView& view,
                              bool high_contention) {
  constexpr double flops_per_splat = 43;
  Queue& queue = queue_of(context);
  const std::int64_t count = context.state.count;
  const std::int64_t pixels = std::int64_t{view.width} * view.height;
  if (sums_.fit(queue.space(), view.sum_count() * sizeof(std::uint32_t))) queue.clear(sums_);
  image_.fit(queue.space(), packed_image_bytes(view));

  const SplatUniforms uniforms = splat_uniforms(view, count);
  const std::int64_t each = vertices_per_thread(high_contention);
  const Work per_vertex{.bytes = sizeof(ParticleVertex), .flops = flops_per_splat};
  queue.copy(image_, 0, vertices, 0, std::min(count, max_leading_vertices) * sizeof(ParticleVertex));
  queue.time({Stage::kernel, "splat", per_vertex * static_cast<double>(count)}, [&] {
    queue.dispatch(high_contention ? through_table_ : direct_,
                   round_up(count, each * direct_.group_size()) / each, uniforms,
                   {per_thread(vertices, each * sizeof(ParticleVertex)), sums_});
  });
  const Work per_pixel{.bytes = SplatView::sums_per_pixel * sizeof(std::uint32_t) + packed_pixel_bytes};
  queue.time({Stage::kernel, "pack image", per_pixel * static_cast<double>(pixels)},
             [&] { queue.dispatch(pack_, pixels, {}, {sums_, image_}); });
  return image_;
}

}  // namespace motes::webgpu
