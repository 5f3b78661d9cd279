#include "sim/models/gravity/params.hpp"

#include <algorithm>

#include "sim/models/gravity/law.hpp"

namespace motes::gravity {
namespace {

constexpr double record_flops = 22;

Task task_of(const char* name, const Setup& setup, double numbers, double flops, bool packing) {
  const Work each{.bytes = numbers * static_cast<double>(size_of(setup.precision)) +
                           (packing ? double{sizeof(DrawRecord)} : 0),
                  .flops = flops};
  return {Stage::kernel, name, each * static_cast<double>(setup.count)};
}

}  // namespace

template <class T>
Params<T> make_params(const Setup& setup) {
  const Parameters& values = setup.parameters;
  const Scene& scene = *setup.scene;
  const Units& units = scene.units;
  const double softening = values["softening"] / units.length;
  const double speed = units.length / units.time;
  // A body meets itself at distance zero. This much softening keeps that term 0, and not 0 times infinity,
  // without a branch; it is below what the precision resolves.
  constexpr double least_squared = sizeof(T) == sizeof(float) ? 1e-22 : 1e-100;
  return {.dt = T(values["dt"] / units.time),
          .strength = T(values["G"] * units.mass / units.length / speed / speed),
          .softening_squared = T(std::max(softening * softening, least_squared)),
          .integrator = values.choice<Integrator>("integrator"),
          .colouring = scene.look.colouring,
          .typical = T(scene.look.typical),
          .heaviest = T(scene.look.heaviest),
          .count = setup.count};
}

template Params<float> make_params(const Setup&);
template Params<double> make_params(const Setup&);

Recipe make_uncentred_recipe(const Setup& setup) {
  Recipe recipe{.sources = {}, .seed = setup.seed, .mass = 1 / static_cast<double>(setup.count)};
  for (Source<double> source : setup.scene->sources) {
    source.pull = setup.parameters["G"] * source.share;
    source.softening = source.shape == Shape::galaxy ? setup.parameters["softening"] : 0;
    recipe.sources.items[recipe.sources.count++] = source;
  }
  return recipe;
}

Recipe make_recipe(const Setup& setup) {
  Recipe recipe = make_uncentred_recipe(setup);
  // Beyond this many bodies, chance leaves too little drift to see.
  constexpr std::int64_t most_centred = 65'536;
  if (setup.count > most_centred) return recipe;
  Totals totals;
  for (std::int64_t i = 0; i < setup.count; ++i) {
    const Body body = generate<double>(recipe, i);
    totals.add(body);
  }
  recipe.offset = totals.centre_of_mass();
  recipe.drift = totals.momentum();
  // A galaxy's bodies differ in mass, and add up to 1 only roughly.
  if (std::abs(totals.mass() - 1) > 1e-9) {
    recipe.mass /= totals.mass();
    recipe.drift = recipe.drift * (1 / totals.mass());
  }
  return recipe;
}

Task drift_task(const Setup& setup) {
  return task_of("drift", setup, 14, 13, false);
}

Task integrate_task(const Setup& setup, bool packing) {
  return task_of("integrate", setup, 22, packing ? 13 + record_flops : 13, packing);
}

Task pack_task(const Setup& setup) {
  return task_of("pack", setup, 7, record_flops, true);
}

}  // namespace motes::gravity
