#include "web/engine/screen.hpp"

#include "sim/base/statistics.hpp"
#include "sim/base/text.hpp"

namespace motes::web {
namespace {

// The scenes' views are made for a wide picture, so the camera steps back from a narrower one.
double distance_scale_for(double aspect) {
  return std::max(1.5 / aspect, 1.0);
}

}  // namespace

void Screen::resize(double width, double height, double pixel_ratio) {
  width_ = std::clamp(width, 16.0, 16384.0);
  height_ = std::clamp(height, 16.0, 16384.0);
  pixel_ratio_ = pixel_ratio;
  view.framing.set_area({});
}

bool Screen::handle(std::string_view type, const Json& command, const SimulationConfig& running) {
  const auto ray = [&](const char* key) {
    return view.ray_through(command.at(key)[0], command.at(key)[1], aspect());
  };
  if (type == "resize") {
    resize(command.at("width"), command.at("height"), command.at("pixelRatio"));
  } else if (type == "orbit") {
    view.orbit(command.at("right"), command.at("down"));
  } else if (type == "pan") {
    view.pan(command.at("right"), command.at("down"));
  } else if (type == "zoom") {
    view.zoom(command.at("notches"));
  } else if (type == "home") {
    view.reset_camera();
  } else if (type == "tool") {
    view.set_tool(
        tools.at(find_name("tool", command.at("name").get<std::string>(), names_of(tools, &ToolInfo::name)))
            .tool);
  } else if (type == "hold") {
    const double drag = (command.at("at")[0].get<double>() - command.at("from")[0].get<double>()) * aspect();
    view.hold_tool(command.at("at")[0], command.at("at")[1], drag, aspect());
  } else if (type == "release") {
    view.release_tool();
    if (view.tool() == Tool::throw_mass && command.contains("at"))
      view.throw_mass(ray("from"), ray("at"), running);
  } else if (type == "pick") {
    view.pick(ray("at"));
  } else if (type == "picture") {
    request_picture();
  } else {
    return false;
  }
  return true;
}

bool Screen::draw(std::span<Picture* const> pictures, bool on_gpu) {
  const double begin_ms = now_ms();
  const double seconds = (begin_ms - std::exchange(moved_ms_, begin_ms)) / 1000;
  view.framing.update(view.camera, seconds);
  view.camera.set_distance_scale(distance_scale_for(aspect()));
  view.camera.ease(reduced_motion ? HUGE_VAL : seconds);

  const double max_pixels = on_gpu ? 1920 * 1200 : 1280 * 720;
  const double density =
      fixed_scale.value_or(scale_) * std::min(pixel_ratio_, std::sqrt(max_pixels / (width_ * height_)));
  const auto pixels = [&](double length) {
    return static_cast<int>(std::clamp(std::round(length * density), 16.0, 8192.0));
  };
  const gl::Size size{pixels(width_), pixels(height_)};
  std::vector<std::uint64_t> serials;
  for (const Picture* const picture : pictures) {
    if (picture->displayed().count == 0) return false;
    serials.push_back(picture->displayed().serial);
  }
  const std::tuple inputs(view.camera.view_projection(aspect()), size, serials);
  const bool exposing = std::ranges::any_of(pictures, &Picture::wants_redraw);
  if (std::exchange(drawn_, inputs) == inputs && !exposing && !wants_picture_ && on_gpu == on_gpu_)
    return false;
  size_ = size;
  on_gpu_ = on_gpu;

  host().call<void>("beginDrawing", on_gpu, size.width, size.height);
  gl::Rect area{0, 0, size};
  Camera camera = view.camera;
  const bool side_by_side = aspect() >= 1;
  if (pictures.size() == 2) {
    (side_by_side ? area.size.width : area.size.height) /= 2;
    camera.set_distance_scale(distance_scale_for(aspect() * (side_by_side ? 0.5 : 2)));
  }
  for (Picture* const picture : pictures) {
    picture->draw(camera, view.options.style, area);
    (side_by_side ? area.x : area.y) += side_by_side ? area.size.width : area.size.height;
  }
  const bool is_final = std::ranges::none_of(pictures, &Picture::wants_redraw);
  host().call<void>("endDrawing", is_final && std::exchange(wants_picture_, false));
  drawing_ = {{Stage::draw, "picture"}, Track::window, begin_ms, now_ms()};
  return true;
}

std::optional<Span> Screen::finish_drawing() {
  std::optional<Span> span = std::exchange(drawing_, std::nullopt);
  if (span && on_gpu_) span->end_ms += await(host()["drawingMs"]).value.as<double>();
  return span;
}

// A weak GPU should spend its frame on the particles and not on the pixels.
void Screen::adapt_resolution(double drawing_ms) {
  constexpr double min_scale = 0.5;
  constexpr double step = 0.85;
  recent_ms_.push_back(drawing_ms);
  if (recent_ms_.size() < (drawing_ms > 100 ? 4 : 30)) return;
  const double typical_ms = median(std::exchange(recent_ms_, {}));
  if (typical_ms > 12) scale_ = std::max(scale_ * step, min_scale);
  if (typical_ms < 7) scale_ = std::min(scale_ / step, 1.0);
}

Json Screen::marks(const Picture& picture) const {
  Json marks = Json::array();
  for (const GlobeLabel& label : picture.labels())
    marks.push_back({{"text", label.name}, {"x", label.centre.x}, {"y", label.centre.y + label.radius}});
  const auto add_ring = [&](const Vec3d& position) {
    const glm::vec4 clip =
        view.camera.view_projection(aspect()) * glm::vec4(to_glm(view.to_world(position)), 1);
    if (clip.w > 0)
      marks.push_back({{"text", ""}, {"x", 0.5 + 0.5 * clip.x / clip.w}, {"y", 0.5 - 0.5 * clip.y / clip.w}});
  };
  for (const ThrownMass& mass : view.thrown_masses()) add_ring(mass.position);
  if (view.followed()) add_ring(view.followed()->position);
  return marks;
}

}  // namespace motes::web
