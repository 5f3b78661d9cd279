#include "render/points/featured_bodies.hpp"

#include <algorithm>
#include <glm/geometric.hpp>

#include "render/view/camera.hpp"

namespace motes {
namespace {

// Above this count, only the largest globe hides particles.
constexpr std::int64_t max_count_for_all_occluders = 4096;

constexpr float min_globe_pixels = 1.3F;

// A telescope's diffraction spikes.
void add_spikes(const Highlight& star, float length, gl::Size size, std::vector<Highlight>& highlights) {
  for (int step = 2; static_cast<float>(step) < length; ++step) {
    const float fade = 1 - static_cast<float>(step) / length;
    for (const glm::vec2 direction : {glm::vec2(1, 0), glm::vec2(0, 1), glm::vec2(-1, 0), glm::vec2(0, -1)}) {
      const glm::vec2 centre = star.centre + direction * static_cast<float>(step);
      if (is_inside({centre, 1}, size))
        highlights.push_back({centre, shading::min_support, star.peak * (0.03F * fade * fade * fade)});
    }
  }
}

}  // namespace

void FeaturedBodies::update(DrawParams& params, gl::Size size, double seconds, bool continues,
                            const ReadFirst& read_first) {
  const Scene& scene = *params.displayed->scene;
  const Look& look = scene.view.look;
  const bool in_order = !scene.model().reorders();
  const std::int64_t stars =
      in_order && !params.density_palette ? std::min<std::int64_t>(look.bright_stars, params.count / 2) : 0;
  const bool few = in_order && params.count <= max_curved_trail_count;
  // A scene with bright stars gives its own trails to those alone.
  const bool stars_only = look.bright_stars > 0 && look.trail_seconds > 0;
  std::int64_t with_trails = stars_only ? std::min(stars, max_curved_trail_count) : 0;
  if (few && params.trail_seconds > 0) with_trails = params.count;
  const double duration = params.trail_seconds;
  if (few || (stars_only && !params.style.trails)) params.trail_seconds = 0;

  std::int64_t needed = std::max(stars, with_trails);
  for (const Globe& globe : scene.view.globes) needed = std::max<std::int64_t>(needed, globe.body + 1);
  first_.resize(static_cast<std::size_t>(std::min(needed, params.count)));
  if (!first_.empty()) read_first(first_);
  labels_ = place_globes(*params.displayed, first_, size, params);

  highlights_.clear();
  add_bright_stars(params, size, stars);
  if (!continues || with_trails == 0) trails_.clear();
  if (with_trails > 0) {
    const float width = few ? 0.9F * params.radius : 0.0016F * static_cast<float>(size.height);
    const float support = std::max(width, shading::min_support);

    trails_.record(seconds, duration, std::span(first_).first(static_cast<std::size_t>(with_trails)));
    trails_.draw(
        params, size,
        {.duration = duration,
         .support = support,
         .peak = few ? 0.003F * params.intensity * shading::sprite_peak(support) : 0.5F * width / support,
         .may_jump = params.displayed->has_lifetimes},
        highlights_);
  }
  params.highlights = highlights_;
}

std::vector<GlobeLabel> place_globes(const DisplayedState& displayed, std::span<const ParticleVertex> first,
                                     gl::Size size, DrawParams& params) {
  const Scene& scene = *displayed.scene;
  std::vector<GlobeLabel> labels;
  if (scene.view.globes.empty()) return labels;
  Globes& globes = params.globes;
  globes.look_through(params.view_projection, size);
  globes.light = {to_glm(scene.view.look.sun), 0};
  const float pixel_angle = glm::length(globes.rays[1]);
  const auto height = static_cast<float>(size.height);

  std::vector<Globe> by_size = scene.view.globes;
  std::ranges::stable_sort(by_size, std::greater(), &Globe::radius);
  for (const Globe& globe : by_size) {
    if (globe.body >= std::ssize(first)) continue;
    PlacedGlobe placed{
        {}, 0, to_glm(globe.colour), static_cast<float>(globe.glow), static_cast<float>(globe.bands)};
    if (globe.body >= 0) {
      placed.centre = position_of(first[globe.body]);
      if (displayed.colouring != Colouring::scene)
        placed.colour = colour_at(params.palette, glm::fract(first[globe.body].packed_colour));
    } else {
      const Anchor anchor = scene.model().family->anchor(scene, globe.anchor, displayed.time).value();
      placed.centre = to_glm(anchor.position);
      if (globes.all.empty()) globes.ring = {anchor.ring_inner_radius, anchor.ring_radius};
    }
    const glm::vec3 pixel = project(params, size, placed.centre);
    if (!std::isfinite(pixel.z)) continue;
    placed.radius = std::max(static_cast<float>(globe.radius / scene.physics.units.length),
                             min_globe_pixels * pixel_angle * std::abs(pixel.z));
    if (!globe.name.empty() && is_inside(pixel, size) && globes.visibility(placed.centre) > 0) {
      labels.push_back({globe.name,
                        {pixel.x / static_cast<float>(size.width), 1 - pixel.y / height},
                        placed.radius / (pixel_angle * pixel.z * height)});
    }
    if (placed.glow > 0 && globes.light.w == 0) globes.light = {placed.centre, 1};
    // A density map shows nothing but density.
    if (!params.density_palette) globes.all.push_back(placed);
    globes.occluders = params.count <= max_count_for_all_occluders
                           ? globes.all.size()
                           : std::min<std::size_t>(globes.all.size(), 1);
  }
  return labels;
}

// Their brightness does not depend on the count, and follows a power law, as that of real stars does.
void FeaturedBodies::add_bright_stars(const DrawParams& params, gl::Size size, std::int64_t count) {
  const auto height = static_cast<float>(size.height);
  for (std::int64_t k = 0; k < count; ++k) {
    const ParticleVertex& vertex = first_[k];
    const glm::vec3 pixel = project(params, size, position_of(vertex));
    if (!is_inside(pixel, size)) continue;
    const float rank = glm::fract(0.618034F * static_cast<float>(k + 1)) * static_cast<float>(count);
    const float luminosity = 1 / (1 + rank / 6);
    const float width = height * (0.0016F + 0.0026F * std::sqrt(luminosity));
    const float support = std::max(width, shading::min_support);
    const glm::vec3 colour =
        light_of(params, vertex.packed_colour) * visibility(params, position_of(vertex), pixel.z);
    const glm::vec3 pale = glm::mix(colour, glm::vec3(std::max({colour.r, colour.g, colour.b})), 0.25F);
    const Highlight star{pixel, support, pale * (50 * luminosity * width * width / (support * support))};
    highlights_.push_back(star);
    if (luminosity > 0.25F) add_spikes(star, 0.022F * height * std::sqrt(luminosity), size, highlights_);
  }
}

}  // namespace motes
