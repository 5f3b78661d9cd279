#include "sim/scenes/from_bodies.hpp"

#include <algorithm>
#include <limits>

#include "sim/base/error.hpp"
#include "sim/base/statistics.hpp"
#include "sim/base/text.hpp"
#include "sim/scenes/model_registry.hpp"

namespace motes {
namespace {

// Up to this many bodies are taken as real point masses; more are taken as samples of a smooth whole.
constexpr std::size_t most_unsoftened = 32;

// Beyond this many, a few cores could not show the direct sum moving.
constexpr std::size_t most_summed_directly = 16'384;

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
  std::vector<Body> sample(std::min<std::size_t>(bodies.size(), 20'000));
  // Not at even strides, which could pick one row of a lattice.
  for (std::size_t k = 0; k < sample.size(); ++k)
    sample[k] = bodies[sample.size() < bodies.size() ? k * 2'654'435'761 % bodies.size() : k];
  const auto sorted = [&](const auto& quantity) {
    std::vector<double> values(sample.size());
    std::ranges::transform(sample, values.begin(), quantity);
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
  return std::exp2(std::round(std::log2(std::clamp(value, 1e-140, 1e140))));
}

// Down to 1, 2 or 5 times a power of ten.
double tidy(double value) {
  value = std::clamp(value, 1e-99, 1e99);
  const double exponent = std::floor(std::log10(value));
  const double leading = value / std::pow(10.0, exponent);
  const double digit = leading >= 5 ? 5 : std::min(std::floor(leading), 2.0);
  return parse_number(std::to_string(std::max(static_cast<int>(digit), 1)) + "e" +
                      std::to_string(static_cast<int>(exponent)))
      .value_or(value);
}

}  // namespace

Scene scene_from_bodies(std::string name, BodyTable table, const ModelPointer& model,
                        std::span<const std::string> settings) {
  Scene scene;
  scene.origin.name = std::move(name);
  scene.origin.description = "Bodies from a file, under their own gravity";
  scene.physics.model = builtin_models().find(table.bodies.size() > most_summed_directly ? "tree" : "nbody");
  scene.physics.parameters = scene.model().parameters;
  if (model != nullptr) change_model(scene, model);
  if (table.gravitational_constant) scene.physics.parameters.set("G", *table.gravitational_constant);
  take_bodies(scene, std::move(table));
  adopt_units(scene, suit_to_bodies(scene, [&](Parameters& parameters) {
                for (const std::string& setting : settings) parameters.assign(setting);
              }));
  return scene;
}

void take_bodies(Scene& scene, BodyTable table) {
  scene.physics.bodies = std::move(table.bodies);
  scene.origin.ids = std::move(table.ids);
  scene.view.colours = std::move(table.colours);
}

Units suit_to_bodies(Scene& scene, const std::function<void(Parameters&)>& given) {
  const std::span<const Body> bodies = scene.physics.bodies;
  const bool few = bodies.size() <= most_unsoftened;
  Totals totals;
  double lightest = HUGE_VAL;
  double heaviest = 0;
  for (const Body& body : bodies) {
    totals.add(body);
    lightest = std::min(lightest, body.mass);
    heaviest = std::max(heaviest, body.mass);
  }
  if (!totals.finite() || !std::isfinite(totals.mass()))
    throw InputError("its values are too large to sum in float64");
  const Extent extent = measure(bodies);

  Parameters& parameters = scene.physics.parameters;
  if (!few)
    parameters.set("softening", tidy(0.5 * extent.half_radius / std::cbrt(static_cast<double>(bodies.size()))));
  given(parameters);
  const double time = shortest_time(bodies, extent, totals.mass(), parameters);
  parameters.set("dt", tidy(time / (few ? 200 : 50)));
  given(parameters);
  scene.physics.steps_per_frame = few ? 8 : 1;

  scene.view.viewpoint = {.target = extent.centre, .distance = 4 * extent.outer_radius, .pitch_degrees = 55};
  scene.view.look.heaviest = lightest < heaviest ? heaviest : 0;
  scene.view.look.colouring = few ? Colouring::index : Colouring::speed;
  scene.view.look.typical = first_positive({extent.speed, extent.half_radius / time, 1});
  scene.view.look.trail_seconds = few ? 2 : 0;
  return {.origin = length(extent.centre) > 16 * extent.outer_radius ? extent.centre : Vec3d{0, 0, 0},
          .length = power_of_two_near(extent.half_radius),
          .time = power_of_two_near(time),
          .mass = power_of_two_near(first_positive({totals.mass(), 1}))};
}

void suit_to_container(Scene& scene) {
  const Container& container = scene.physics.container.value();
  scene.view.viewpoint.target = (container.low + container.high) * 0.5;
  scene.view.viewpoint.distance = 1.5 * length(container.high - container.low);
  scene.view.look.material =
      scene.model().columns.size == Columns::Size::radius ? Material::spheres : Material::water;
}

void adopt_units(Scene& scene, const Units& units) {
  scene.physics.units = units;
  scene.view.viewpoint.target = (scene.view.viewpoint.target - units.origin) * (1 / units.length);
  scene.view.viewpoint.distance /= units.length;
  scene.view.look = scene.view.look.scaled(units.time / units.length, 1 / units.mass);
  // Scene files have one typical speed, under [look].
  scene.physics.typical_speed = scene.view.look.typical_speed();
}

const UnitSystem* likelier_units(std::span<const Body> bodies, double gravitational_constant) {
  const Extent extent = measure(bodies);
  double mass = 0;
  for (const Body& body : bodies) mass += body.mass;
  // The virial theorem, roughly.
  const double wanted = 2 * extent.speed * extent.speed * extent.half_radius / mass;
  const auto decades_off = [&](double constant) { return std::abs(std::log10(constant / wanted)); };
  const UnitSystem& best = *std::ranges::min_element(
      unit_systems, {}, [&](const UnitSystem& system) { return decades_off(system.gravitational_constant); });
  const double off = decades_off(gravitational_constant);
  return std::isfinite(off) && off > 4 && decades_off(best.gravitational_constant) < off / 4 ? &best : nullptr;
}

}  // namespace motes
