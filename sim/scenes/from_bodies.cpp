#include "sim/scenes/from_bodies.hpp"

#include <algorithm>
#include <limits>

#include "sim/core/error.hpp"
#include "sim/core/statistics.hpp"
#include "sim/core/text.hpp"
#include "sim/models/nbody/params.hpp"

namespace motes {
namespace {

// Up to this many bodies are taken as real point masses; more are taken as samples of a smooth whole.
constexpr std::size_t most_unsoftened = 32;

struct Extent {
  Vec3d centre{};
  double half_radius = 1;   // holds half of the bodies
  double outer_radius = 1;  // holds nearly all
  double speed = 0;         // the median, relative to the whole
};

double first_positive(std::initializer_list<double> candidates) {
  return *std::ranges::find_if(candidates, [](double value) { return value > 0 && std::isfinite(value); });
}

// Medians, which one far-flung body does not move.
Extent measure(std::span<const Body> bodies) {
  const std::size_t stride = bodies.size() / 100'000 + 1;
  const auto sorted = [&](const auto& quantity) {
    std::vector<double> values;
    for (std::size_t i = 0; i < bodies.size(); i += stride) values.push_back(quantity(bodies[i]));
    std::ranges::sort(values);
    return values;
  };
  const auto middle = [&](Vec3d Body::* vector) {
    const auto along = [&](double Vec3d::* axis) {
      return quantile(sorted([&](const Body& body) { return (body.*vector).*axis; }), 0.5);
    };
    return Vec3d{along(&Vec3d::x), along(&Vec3d::y), along(&Vec3d::z)};
  };
  const Vec3d centre = middle(&Body::position);
  const Vec3d drift = middle(&Body::velocity);
  const auto radii = sorted([&](const Body& body) { return length(body.position - centre); });
  const double outer =
      first_positive({quantile(radii, bodies.size() > most_unsoftened ? 0.9 : 1), radii.back(), 1});
  return {centre, first_positive({quantile(radii, 0.5), outer}), outer,
          quantile(sorted([&](const Body& body) { return length(body.velocity - drift); }), 0.5)};
}

// The shortest time in which anything much changes.
double shortest_time(std::span<const Body> bodies, const Extent& extent, double mass,
                     const Parameters& parameters) {
  double shortest = std::numeric_limits<double>::infinity();
  const auto consider = [&](double distance, double pair_mass, double speed) {
    distance = std::hypot(distance, parameters["softening"]);
    const double fastest = std::max(speed, std::sqrt(parameters["G"] * pair_mass / distance));
    if (distance > 0 && fastest > 0) shortest = std::min(shortest, distance / fastest);
  };
  consider(extent.half_radius, mass, extent.speed);
  if (bodies.size() <= most_unsoftened) {
    for (const Body& a : bodies) {
      for (const Body& b : bodies)
        consider(&a == &b ? HUGE_VAL : length(a.position - b.position), a.mass + b.mass,
                 length(a.velocity - b.velocity));
    }
  }
  return first_positive({shortest, 1});
}

double power_of_two_near(double value) {
  return std::exp2(std::round(std::log2(value)));
}

// Down to 1, 2 or 5 times a power of ten.
double tidy(double value) {
  const double exponent = std::floor(std::log10(value));
  const double leading = value / std::pow(10.0, exponent);
  const double digit = leading >= 5 ? 5 : std::min(std::floor(leading), 2.0);
  return parse_number(std::to_string(std::max(static_cast<int>(digit), 1)) + "e" +
                      std::to_string(static_cast<int>(exponent)))
      .value_or(value);
}

}  // namespace

ScenePointer scene_from_bodies(std::string name, BodyTable table, const Model* model,
                               std::span<const std::string> settings) {
  auto scene = std::make_shared<Scene>();
  scene->name = std::move(name);
  scene->description = "Bodies from a file, under their own gravity";
  scene->model = &nbody::model;
  scene->bodies = std::move(table.bodies);
  scene->ids = std::move(table.ids);

  const std::span<const Body> bodies = scene->bodies;
  const bool few = bodies.size() <= most_unsoftened;
  const Extent extent = measure(bodies);
  Totals totals;
  totals.add(bodies);
  if (!totals.finite()) throw InputError("its values are too large to sum in float64");

  scene->parameters = Parameters(nbody::model.parameters);
  if (model != nullptr) change_model(*scene, *model);
  Parameters& parameters = scene->parameters;
  const auto apply_settings = [&] {
    for (const std::string& setting : settings) parameters.assign(setting);
  };
  if (!few)
    parameters.set("softening", tidy(0.5 * extent.half_radius / std::cbrt(static_cast<double>(bodies.size()))));
  apply_settings();
  const double time = shortest_time(bodies, extent, totals.mass(), parameters);
  parameters.set("dt", tidy(time / (few ? 200 : 50)));
  apply_settings();
  scene->steps_per_frame = few ? 8 : 1;

  Units& units = scene->units;
  if (length(extent.centre) > 16 * extent.outer_radius) units.origin = extent.centre;
  units.length = power_of_two_near(extent.half_radius);
  units.time = power_of_two_near(time);
  units.mass = power_of_two_near(first_positive({totals.mass(), 1}));

  scene->viewpoint = {.target = (extent.centre - units.origin) * (1 / units.length),
                      .distance = 4 * extent.outer_radius / units.length,
                      .pitch_degrees = 55};
  const auto [lightest, heaviest] = std::ranges::minmax(bodies, {}, &Body::mass);
  scene->look.heaviest = lightest.mass < heaviest.mass ? heaviest.mass / units.mass : 0;
  scene->look.colouring = few ? Colouring::index : Colouring::speed;
  scene->look.typical = first_positive({extent.speed, extent.half_radius / time}) * units.time / units.length;
  scene->look.trail_seconds = few ? 2 : 0;
  return scene;
}

}  // namespace motes
