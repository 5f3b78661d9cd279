#include "render/spheres/small_spheres.hpp"

namespace motes {

void SmallSpheres::draw(const DrawParams& params, gl::Size size, int stride, bool lit, const Bind& bind) {
  constexpr std::int64_t pixel_bytes = 8;
  if (size.pixels() > capacity_) {
    pixels_.allocate(size.pixels() * pixel_bytes, gl::Usage::dynamic_copy);
    gl::check("making room for the spheres' pixels");
    capacity_ = size.pixels();
  }
  clear_.run(pixels_, size.pixels() * pixel_bytes);

  bind(rasterise_);
  rasterise_.set("stride", static_cast<unsigned>(stride));
  for (int run = 0; run < (lit ? 2 : 1); ++run) {
    rasterise_.set("stores_surface", run);
    params.vertices->for_each(
        params.count, [&](const gl::Buffer& buffer, std::int64_t /*first*/, std::int64_t count) {
          constexpr std::int64_t max_columns = 32'768;
          const std::int64_t groups = count / stride / 128 + 1;
          buffer.bind(0);
          rasterise_.set("count", static_cast<unsigned>(count / stride));
          gl::dispatch(std::min(groups, max_columns), gl::groups_for(groups, max_columns));
        });
    gl::buffer_barrier();
  }
  gl::Buffer::unbind(0);

  bind(merge_);
  no_attributes_.draw(gl::Primitive::triangles, 3);
}

}  // namespace motes
