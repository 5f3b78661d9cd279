#include "sim/scenes/from_bodies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sim/base/error.hpp"
#include "sim/base/statistics.hpp"
#include "sim/base/text.hpp"
#include "sim/models/gravity/params.hpp"
#include "sim/models/gravity/sample.hpp"
#include "sim/scenes/model_registry.hpp"

namespace motes {
namespace {

// Beyond this many, the direct sum is too slow for a few cores to animate.
constexpr double max_direct_bodies = 16'384;

struct Extent {
  Vec3d centre{};
  Vec3d velocity{};
  double half_radius = 1;   // contains half of the bodies
  double outer_radius = 1;  // contains nearly all
  double speed = 0;         // the median, relative to `velocity`
};

double first_positive(std::initializer_list<double> candidates) {
  return *std::ranges::find_if(candidates, [](double value) { return value > 0 && std::isfinite(value); });
}

// Uses medians, which are robust to outliers.
Extent measure(std::span<const Body> bodies) {
  std::vector<Body> sample(std::min<std::size_t>(bodies.size(), 20'000));
  for (std::size_t k = 0; k < sample.size(); ++k)
    sample[k] = bodies[sample.size() < bodies.size() ? gravity::scattered_index(k, bodies.size()) : k];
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
      first_positive({quantile(radii, bodies.size() > gravity::few_bodies ? 0.9 : 1), radii.back(), 1});
  return {centre, drift, first_positive({quantile(radii, 0.5), outer}), outer,
          quantile(sorted([&](const Body& body) { return length(body.velocity - drift); }), 0.5)};
}

// Massless bodies cost only linear time.
bool suits_direct_sum(std::span<const Body> bodies) {
  const auto sources =
      static_cast<double>(std::ranges::count_if(bodies, [](const Body& body) { return body.mass > 0; }));
  return sources <= 1024 ||
         sources * static_cast<double>(bodies.size()) <= max_direct_bodies * max_direct_bodies;
}

// About half the spacing of the bodies within the half-mass radius.
double softening_for(double half_radius, double count) {
  return 0.5 * half_radius / std::cbrt(count);
}

// Whether `given` sets a numeric parameter, to any value.
bool is_given(const ApplyGiven& given, Parameters parameters, std::string_view name) {
  constexpr double marker = 1.2345678e-99;
  parameters.set(name, marker);
  given(parameters);
  return parameters[name] != marker;
}

// The rest frame, if the bodies move together faster than they move apart; otherwise the user's frame.
Vec3d frame_velocity(const BodySample& sample, const Totals& totals, const Extent& extent) {
  const Vec3d bulk = totals.mass() > 0 ? totals.mean_velocity() : extent.velocity;
  std::vector<double> speeds(sample.bodies.size());
  std::ranges::transform(sample.bodies, speeds.begin(),
                         [&](const Body& body) { return length(body.velocity - bulk); });
  std::ranges::sort(speeds);
  return length(bulk) > 2 * quantile(speeds, 0.9) ? bulk : Vec3d{0, 0, 0};
}

double power_of_two_near(double value) {
  return std::exp2(std::round(std::log2(std::clamp(value, 1e-140, 1e140))));
}

// Rounds down to 1, 2 or 5 times a power of ten.
double tidy(double value) {
  value = std::clamp(value, 1e-99, 1e99);
  const double exponent = std::floor(std::log10(value));
  const double leading = value / std::pow(10.0, exponent);
  const double digit = leading >= 5 ? 5 : std::min(std::floor(leading), 2.0);
  return parse_number(std::to_string(std::max(static_cast<int>(digit), 1)) + "e" +
                      std::to_string(static_cast<int>(exponent)))
      .value_or(value);
}

// The fast multipole method bounds errors relative to a body's whole acceleration, which around a star would
// hide the small bodies' forces on each other.
const char* model_for(const std::vector<Body>& bodies) {
  constexpr std::size_t max_for_tree = 100'000;
  if (suits_direct_sum(bodies)) return "nbody";
  return bodies.size() <= max_for_tree || gravity::sample_bodies(bodies).point_masses ? "tree" : "fmm";
}

}  // namespace

Scene scene_from_bodies(std::string name, BodyTable table, const ModelPointer& model,
                        std::span<const std::string> settings) {
  Scene scene;
  scene.origin.name = std::move(name);
  scene.origin.description = "Bodies from a file, under their own gravity";
  scene.physics.model = builtin_models().find(model_for(table.bodies));
  scene.physics.parameters = scene.model().parameters;
  if (model != nullptr) change_model(scene, model);
  if (table.gravitational_constant) scene.physics.parameters.set("G", *table.gravitational_constant);
  take_bodies(scene, std::move(table));
  adopt_units(scene, choose_defaults_for_bodies(scene, [&](Parameters& parameters) {
                for (const std::string& setting : settings) parameters.assign(setting);
              }));
  return scene;
}

void take_bodies(Scene& scene, BodyTable table) {
  scene.physics.bodies = std::move(table.bodies);
  scene.origin.ids = std::move(table.ids);
  scene.origin.types = std::move(table.types);
  scene.view.colours = std::move(table.colours);
  const HeaderUnits& units = table.header_units;
  if (const std::optional<double> constant = gravitational_constant_in(units))
    scene.origin.declared_units = {units.length + ", " + units.mass + ", " + units.velocity, *constant};
}

Units choose_defaults_for_bodies(Scene& scene, const ApplyGiven& given) {
  const std::span<const Body> bodies = scene.physics.bodies;
  const bool few = bodies.size() <= gravity::few_bodies;
  Totals totals;
  double lightest = HUGE_VAL;
  for (const Body& body : bodies) {
    totals.add(body);
    lightest = std::min(lightest, body.mass);
  }
  if (!totals.finite() || !std::isfinite(totals.mass()))
    throw InputError("its values are too large to sum in float64");
  const Extent extent = measure(bodies);
  const BodySample& sample = scene.physics.sample = gravity::sample_bodies(bodies);

  Parameters& parameters = scene.physics.parameters;
  if (sample.point_masses) {
    parameters.set("integrator", "adaptive");
    scene.physics.precision = Precision::f64;
  } else {
    parameters.set("softening", tidy(softening_for(extent.half_radius, static_cast<double>(bodies.size()))));
  }
  given(parameters);
  const double strength = parameters["G"];
  const double softening = parameters["softening"];
  const gravity::Pair whole{{extent.half_radius, 0, 0}, {extent.speed, 0, 0}, totals.mass()};
  const double time =
      first_positive({sample.point_masses ? gravity::shortest_crossing_time(sample, strength, softening) : 0,
                      whole.crossing_time(strength, softening), 1});
  const double fixed_step = tidy(time / (sample.point_masses ? 200 : 50));
  double view_radius = extent.outer_radius;
  parameters.set("dt", fixed_step);
  scene.physics.steps_per_frame = sample.point_masses && bodies.size() <= 1024 ? 8 : 1;
  const bool at_rest = std::ranges::all_of(bodies, [](const Body& body) { return length(body.velocity) == 0; });
  // Bodies at rest may fall straight into each other. The short step keeps a run of the default length before
  // that.
  if (sample.point_masses && !at_rest && !is_given(given, parameters, "dt") &&
      parameters.choice<gravity::Integrator>("integrator") == gravity::Integrator::adaptive) {
    // Accuracy does not depend on dt, so it sets only the pace: the fastest orbit takes a second or two.
    const gravity::OrbitScales orbits = gravity::orbit_scales(sample, strength, softening);
    parameters.set("dt", tidy(first_positive({orbits.shortest_time, time}) / 10));
    scene.physics.steps_per_frame = 1;
    scene.physics.fixed_step_dt = fixed_step;
    // A pair that starts at pericentre would leave the view at once.
    if (bodies.size() == 2) view_radius = std::max(view_radius, orbits.largest_axis);
  }
  given(parameters);

  const double heaviest = sample.bodies.front().mass;
  scene.view.viewpoint = {.target = extent.centre, .distance = 4 * view_radius, .pitch_degrees = 55};
  scene.view.look.heaviest = lightest < heaviest ? heaviest : 0;
  scene.view.look.colouring = few ? Colouring::index : Colouring::speed;
  scene.view.look.typical = first_positive({extent.speed, extent.half_radius / time, 1});
  scene.view.look.trail_seconds = few ? 2 : 0;
  return {.origin = length(extent.centre) > 16 * extent.outer_radius ? extent.centre : Vec3d{0, 0, 0},
          .length = power_of_two_near(extent.half_radius),
          .time = power_of_two_near(time),
          .mass = power_of_two_near(first_positive({totals.mass(), 1})),
          .velocity = bodies.size() > 1 ? frame_velocity(sample, totals, extent) : Vec3d{0, 0, 0}};
}

void choose_defaults_for_sources(Scene& scene, const ApplyGiven& given) {
  Parameters& parameters = scene.physics.parameters;
  if (is_given(given, parameters, "softening")) return;
  // The softening must not depend on the machine, so a scene without a count is given a typical one.
  const double count = scene.physics.count > 0 ? static_cast<double>(scene.physics.count) : 10'000;
  double softening = HUGE_VAL;
  double speed = 0;
  double central_time = HUGE_VAL;
  const gravity::Generator placed = gravity::place_sources(scene.physics, parameters["G"]);
  for (const Source<double>& source : std::span(placed.sources.items, scene.physics.sources.size())) {
    // A galaxy's radius is its disc's scale length, and most of its mass is in the halo.
    const double half_radius = source.radius * (source.shape == Shape::galaxy ? 3.8 : 1);
    if (half_radius == 0) continue;
    softening = std::min(softening, softening_for(half_radius, std::max(count * source.share, 1.0)));
    // A source that is not in equilibrium collapses or clumps, and reaches several times its virial speed.
    const double boost = source.shape == Shape::galaxy || source.shape == Shape::plummer ? 1 : 4;
    speed = std::max(speed, boost * std::sqrt(source.pull / half_radius));
    central_time = std::min(central_time, source.radius * std::sqrt(source.radius / source.pull));
  }
  softening = first_positive({softening, softening_for(1, count)});
  softening = parse_number(fmt::format("{:.2g}", softening)).value();
  parameters.set("softening", softening);
  // With few bodies the softening is large, and the orbits near a source's centre limit the step instead.
  const double limit = std::min(2 * softening / speed, 0.4 * central_time);
  // The model's own step suits a total mass of 1. Sources with masses, or in an encounter, may have any scale.
  const bool has_own_scale = scene.physics.encounter || scene.physics.sources.front().mass > 0;
  if (speed > 0)
    parameters.set("dt", has_own_scale ? tidy(limit / 2) : std::min(parameters["dt"], tidy(limit)));
  given(parameters);
}

void choose_defaults_for_container(Scene& scene) {
  const Container& container = scene.physics.container.value();
  scene.view.viewpoint.target = (container.low + container.high) * 0.5;
  scene.view.viewpoint.distance = 1.5 * length(container.high - container.low);
  const bool grains = scene.model().columns.size == Columns::Size::radius;
  scene.view.look.material = grains ? Material::spheres : Material::water;
  constexpr std::array sand{0xC9A368U, 0xD9B97FU, 0xE8D09CU, 0xF6E8C4U};
  constexpr std::array water{0x0A6AA8U, 0x18A4C8U, 0x86E2ECU, 0xFFFFFFU};
  std::ranges::transform(grains ? sand : water, scene.view.look.palette.begin(), linear_colour);
}

void keep_moderate_units(Scene& scene) {
  const Units units = scene.physics.units;
  for (const double scale : {units.length, units.time, units.mass}) {
    if (std::abs(std::log2(scale)) > 12) return;
  }
  // The camera and the look are converted back by the inverse scales.
  adopt_units(scene, {.length = 1 / units.length, .time = 1 / units.time, .mass = 1 / units.mass});
  scene.physics.units = {.origin = units.origin, .velocity = units.velocity};
}

void adopt_units(Scene& scene, const Units& units) {
  scene.physics.units = units;
  scene.view.viewpoint.target = (scene.view.viewpoint.target - units.origin) * (1 / units.length);
  scene.view.viewpoint.distance /= units.length;
  scene.view.look = scene.view.look.scaled(units.time / units.length, 1 / units.mass);
  // Scene files have one typical speed, under [look].
  scene.physics.typical_speed = scene.view.look.typical_speed();
}

}  // namespace motes
