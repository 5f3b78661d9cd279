#include "render/water_light.hpp"

#include <algorithm>

namespace motes {

void WaterLight::draw(const ContainerView& view, const gl::Target& depths) {
  const double texels = texels_per_pixel_ * static_cast<double>(view.size.pixels());
  const auto texels_along = [&](double aspect) {
    return static_cast<int>(std::clamp(std::sqrt(texels * aspect), 8.0, 4096.0));
  };
  map_.fit({texels_along(view.sides().x / view.sides().y), texels_along(view.sides().y / view.sides().x)});
  view.bind(pass_.use());
  depths.bind_texture(0);
  pass_.run(map_);
}

void WaterLight::bind(const ContainerView& view, const gl::Program& program) const {
  constexpr int unit = 3;
  view.bind(program);
  program.set("light_map", unit);
  map_.bind_texture(unit);
}

}  // namespace motes
