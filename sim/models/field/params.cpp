#include "sim/models/field/params.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "sim/models/embedded_scenes.hpp"

namespace motes::field {
namespace {

std::vector<ParameterSpec> parameter_specs() {
  return {{.name = "dt",
           .unit = "time",
           .help = "The time step",
           .initial = 0.01,
           .low = 1e-9,
           .high = 1e3,
           .slider = Slider::relative,
           .slider_low = 0.1,
           .slider_high = 3},
          {.name = "G", .help = "The strength of the attractors", .initial = 1, .high = 1e6, .slider_high = 3},
          {.name = "gravity",
           .unit = "length/time\u00b2",
           .help = "A uniform downward acceleration",
           .low = -1e6,
           .high = 1e6,
           .slider_high = 10},
          {.name = "drag",
           .unit = "1/time",
           .help = "The rate at which speed decays",
           .high = 1e6,
           .slider_high = 3},
          {.name = "swirl",
           .unit = "length/time\u00b2",
           .help = "An acceleration around the vertical axis",
           .low = -1e6,
           .high = 1e6,
           .slider_low = -3,
           .slider_high = 3,
           .affects_cost = true},
          {.name = "floor", .help = "A floor at z = 0", .choices = {"off", "on"}, .affects_cost = true},
          {.name = "bounce",
           .help = "The fraction of vertical speed that a bounce off the floor keeps",
           .initial = 0.5,
           .high = 1},
          {.name = "lifetime",
           .unit = "time",
           .help = "The time until a particle is emitted again; 0 means never",
           .high = 1e9,
           .slider_high = 40,
           .affects_cost = true}};
}

// A multiple of 256, so that the 24-bit ages in law.hpp wrap exactly once per lifetime.
std::uint64_t life_clock(double time, double lifetime) {
  if (lifetime == 0) return 0;
  return static_cast<std::uint64_t>(std::fmod(time / lifetime, 0x1p30) * 0x1p24) << 8U;
}

template <class T>
Source<T> place_source(Source<double> source, const Scene& scene, double strength, double time) {
  source.turn = std::fmod(source.spin * time, two_pi<double>);
  source.pull = strength;
  if (source.attractor >= 0) {
    const Attractor& carrier = scene.physics.attractors[static_cast<std::size_t>(source.attractor)];
    const Body now = carrier.at(time);
    source.centre += now.position;
    source.velocity += now.velocity;
    source.pull = strength * carrier.mass;
    source.softening = carrier.softening;
  }
  return cast<T>(source);
}

}  // namespace

Model make_model() {
  return {.name = "field",
          .family = "field",
          .parameters = Parameters(parameter_specs()),
          .scenes = embedded_scenes({"tidal", "fountain", "attractor"}),
          .grows_in_place = true,
          .count_per_core = 100'000,
          .count_per_multiprocessor = 60'000,
          .make_cpu = make_cpu,
          .make_gpu = MOTES_IF_CUDA(make_gpu)};
}

template <class T>
Params<T> make_params(const StepContext& context, bool stepping) {
  const Parameters& values = context.config.parameters;
  const Scene& scene = *context.config.scene;
  const double dt = stepping ? values["dt"] : 0;
  const double start = context.state.time;
  const double end = start + dt;
  const double strength = values["G"];
  const double lifetime = values["lifetime"];

  Params<T> params{};
  params.step = {T(dt), T(std::exp(-values["drag"] * dt))};
  for (const Attractor& attractor : scene.physics.attractors) {
    const auto well_at = [&](double time) -> typename Params<T>::Well {
      return {cast<T>(attractor.at(time).position), T(strength * attractor.mass),
              T(attractor.softening * attractor.softening)};
    };
    params.wells[params.well_count] = well_at(start + dt / 2);
    params.end_wells[params.well_count++] = well_at(end);
  }
  params.gravity = T(values["gravity"]);
  params.drag = T(values["drag"]);
  params.swirl = T(values["swirl"]);
  params.has_floor = values["floor"] != 0;
  params.bounce = T(values["bounce"]);
  params.lifetime = T(lifetime);
  params.clock = life_clock(end, lifetime);
  params.age_step = T(static_cast<double>(params.clock - life_clock(start, lifetime)) * 0x1p-32);
  for (const Source<double>& source : scene.physics.sources) {
    params.sources.items[params.sources.count++] = place_source<T>(source, scene, strength, end);
  }
  params.seed = context.config.seed;
  params.colouring = scene.view.look.colouring;
  params.typical = T(scene.view.look.typical);
  return params;
}

template Params<float> make_params(const StepContext&, bool);
template Params<double> make_params(const StepContext&, bool);

Growth plan_growth(const StepContext& context) {
  const std::int64_t live = context.state.count;
  if (live == 0 || context.state.time == 0) return {};
  // Particles a Fibonacci number apart have nearly the same age (see age_stride), so a copy keeps its colour.
  std::int64_t period = 1;
  for (std::int64_t next = 2; next <= live;) period = std::exchange(next, next + period);
  const double spacing = context.config.scene->view.viewpoint.distance / std::sqrt(static_cast<double>(period));
  return {period, std::min(0.2 * spacing, 0.02 * context.config.scene->view.viewpoint.distance)};
}

// docs/measuring.md explains the counting.
Task integrate_task(const SimulationConfig& config, std::int64_t particles, bool packing) {
  const Parameters& values = config.parameters;
  const auto wells = static_cast<double>(config.scene->physics.attractors.size());
  Work per_particle{.bytes = 12.0 * static_cast<double>(size_of(config.precision)),
                    .flops = 24 + 18 * wells + (values["swirl"] != 0 ? 9 : 0) + (values["floor"] != 0 ? 2 : 0)};
  if (packing) per_particle += {.bytes = sizeof(ParticleVertex), .flops = pack_task(config, 1).work.flops};
  return {Stage::kernel, "integrate", per_particle * static_cast<double>(particles)};
}

Task pack_task(const SimulationConfig& config, std::int64_t particles) {
  const Scene& scene = *config.scene;
  Work per_particle{.bytes = 6.0 * static_cast<double>(size_of(config.precision)) + sizeof(ParticleVertex),
                    .flops = 7};
  if (scene.view.look.colouring == Colouring::speed) per_particle.flops += 17;
  if (scene.view.look.colouring == Colouring::depth)
    per_particle.flops += 13 + 11 * static_cast<double>(scene.physics.attractors.size());
  return {Stage::kernel, "pack", per_particle * static_cast<double>(particles)};
}

}  // namespace motes::field
