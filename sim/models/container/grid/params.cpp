#include "sim/models/container/grid/params.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/models/container/grid/flow.hpp"
#include "sim/models/container/grid/placement.hpp"
#include "sim/solids/container.hpp"
#include "sim/solids/waiting.hpp"

namespace motes::grid {
namespace {

constexpr double vertex_flops = 12;

double number_bytes(const SimulationConfig& config) {
  return static_cast<double>(size_of(config.precision));
}

Task task_of(const char* name, const SimulationConfig& config, const Work& per_particle) {
  return {Stage::kernel, name, per_particle * static_cast<double>(config.count)};
}

template <class T>
Foam<T> foam_for(const StepContext& context, double step, std::uint8_t* levels) {
  if (levels == nullptr) return {};
  const auto& container = context.config.scene->physics.setup.as<Container>();
  const double speed = speed_scale(context.config);
  const double lifetime = 4 * (container.fill_high.z - container.low.z) / speed;
  const double frame = context.config.parameters["dt"];
  const double middle = context.state.time + step / 2;
  // The levels that have faded since time 0 are counted, so that a fraction of a level per frame adds up.
  const auto faded_by = [&](double time) {
    return std::floor(std::floor(time / frame) * frame / lifetime * Foam<T>::full);
  };
  const double fade = std::min<double>(faded_by(middle + step) - faded_by(middle), Foam<T>::full);
  return {levels, static_cast<unsigned>(fade), T(4 / (speed * speed))};
}

}  // namespace

template <class T>
Cells<T> cells_for(const SimulationConfig& config, const Scales& scales) {
  const auto& container = config.scene->physics.setup.as<Container>();
  // On CUDA a cell takes two words instead of one, and testing a candidate costs little.
  const double max_per_particle = config.execution.backend->api == cuda_api ? 3 : 8;
  Cells<T> cells =
      make_cells<T>(container.low, container.high, scales.reach, scales.slices, config.count, max_per_particle);
  if (has_flow(container)) {
    cells.waiting_below = T(waiting_below(container));
    cells.waiting_cells = static_cast<std::uint32_t>(config.count / Cells<T>::waiting_per_cell + 1);
  }
  return cells;
}

template Cells<float> cells_for(const SimulationConfig&, const Scales&);
template Cells<double> cells_for(const SimulationConfig&, const Scales&);

template <class T>
Params<T> make_params(const StepContext& context, const Scales& scales, WallCache& walls,
                      std::uint8_t* foam_levels) {
  const SimulationConfig& config = context.config;
  const Scene& scene = *config.scene;
  const auto& container = scene.physics.setup.as<Container>();
  const double tilt = container.tilt(context.state.extra.as<ContainerState>().clock) +
                      context.state.extra.as<ContainerState>().pose.tilt;
  const double step = config.parameters["dt"] / resolve(config, scales).sub_steps;
  Params<T> params{.cells = cells_for<T>(config, scales),
                   .walls = walls.at<T>(context),
                   .gravity = cast<T>(Vec3d{std::sin(tilt), 0, -std::cos(tilt)} * config.parameters["gravity"]),
                   .dt = T(step),
                   .spacing = T(scales.spacing),
                   .speed_limit = T(scales.speed_limit),
                   .speed_limit_uses = nullptr,
                   .colouring = scene.view.look.colouring,
                   .typical = T(scene.view.look.typical),
                   .radius = T(config.model().columns.has(column::radius) ? scales.spacing / 2 : 0),
                   .count = config.count,
                   .foam = foam_for<T>(context, step, foam_levels)};
  params.walls.reach = T(wall_reach(scales.spacing));
  return params;
}

template Params<float> make_params(const StepContext&, const Scales&, WallCache&, std::uint8_t*);
template Params<double> make_params(const StepContext&, const Scales&, WallCache&, std::uint8_t*);

double speed_scale(const SimulationConfig& config) {
  const auto& container = config.scene->physics.setup.as<Container>();
  const double gravity = std::max({config.parameters["gravity"], config.scene->physics.parameters["gravity"],
                                   container.rated_gravity, 0.1});
  const Vec3d sides = container.high - container.low;
  // Only a part of the contents falls all the way from a solid that lifts it, or when the container turns over.
  // Those falls need only stay well below the speed limit.
  const double height = std::max({container.fill_high.z - container.low.z, container.lift / 5, container.drop,
                                  container.turn_every > 0 ? std::hypot(sides.x, sides.z) / 2 : 0});
  const double pace = std::max(config.parameters["pace"], config.scene->physics.parameters["pace"]);
  const double impact = std::max(container.rated_speed, container.solid_speed * pace);
  double squared = std::max(gravity * height, impact * impact / 2);
  for (const Inlet& inlet : container.inlets)
    squared = std::max(squared,
                       gravity * (inlet.centre.z - container.low.z) + dot(inlet.velocity, inlet.velocity) / 2);
  return std::sqrt(squared);
}

double relative_stiffness(const SimulationConfig& config, double spacing) {
  const auto& container = config.scene->physics.setup.as<Container>();
  const double filled = static_cast<double>(config.count) * std::pow(spacing, 3) / container.fill_volume;
  const double depth =
      std::max(std::min(filled, 1.0) * (container.fill_high.z - container.fill_low.z), spacing);
  const double speed =
      std::sqrt(config.parameters["gravity"] * (container.fill_low.z - container.low.z + depth));
  return speed > 0 ? config.parameters["stiffness"] * (speed_scale(config) / speed) : HUGE_VAL;
}

Resolution resolve(const SimulationConfig& config, const Scales& scales) {
  return {scales.spacing / 2,
          static_cast<int>(std::min(std::ceil(config.parameters["dt"] / scales.longest_step), 1e9))};
}

Warning speed_limit_warning(std::int64_t uses) {
  return {
      "speed-limit",
      fmt::format("the speed limit slowed a particle {} {}, which loses momentum and energy. Either a solid "
                  "crushes the particles, or they are faster than the scene says: then raise stiffness, or "
                  "the container's rated_speed",
                  format_count(uses), uses == 1 ? "time" : "times")};
}

std::vector<Warning> container_warnings(const SimulationConfig& config, const std::vector<Warning>& own) {
  std::vector<Warning> all = placement_warnings(config.scene->physics.setup.as<Container>());
  std::ranges::copy(own.empty() ? inlet_warnings(config) : own, std::back_inserter(all));
  return all;
}

Outline outline_of(const Cells<double>& cells, const Container& container) {
  Outline outline;
  // Each boundary between cells crosses the two faces that meet at this corner and do not lie along it.
  const Vec3d corner{container.low.x, container.high.y, container.low.z};
  const Vec3d opposite = container.low + container.high - corner;
  constexpr std::array axes{&Vec3d::x, &Vec3d::y, &Vec3d::z};
  for (const auto across : axes) {
    const int stride = across == &Vec3d::x ? static_cast<int>(cells.slices) : 1;
    for (int k = stride; k < cast<double>(cells.size).*across; k += stride) {
      Vec3d from = corner;
      from.*across = cells.low.*across + k / cells.per_length.*across;
      for (const auto along : axes) {
        Vec3d to = from;
        to.*along = opposite.*along;
        if (along != across) outline.insert(outline.end(), {cast<float>(from), cast<float>(to)});
      }
    }
  }
  return outline;
}

Task build_task(const SimulationConfig& config, std::uint32_t cells) {
  Task task = task_of("build", config, {.bytes = 3 * number_bytes(config) + 8, .flops = 6});
  task.work.bytes += 12.0 * cells;
  return task;
}

Task sort_task(const SimulationConfig& config) {
  return task_of("sort", config, {.bytes = 15 * number_bytes(config) + 28});
}

Task integrate_task(const SimulationConfig& config, bool packing) {
  Work per_particle{.bytes = 18 * number_bytes(config) + 8, .flops = 30};
  if (packing) per_particle += {.bytes = sizeof(ParticleVertex), .flops = vertex_flops};
  return task_of("integrate", config, per_particle);
}

Task flow_task(const SimulationConfig& config) {
  return task_of("flow", config, {.bytes = 3 * number_bytes(config)});
}

Task pack_task(const SimulationConfig& config) {
  return task_of("pack", config,
                 {.bytes = 7 * number_bytes(config) + 4 + sizeof(ParticleVertex), .flops = vertex_flops});
}

Work pass_work(const SimulationConfig& config, const PassCost& cost, double tested, double pairs) {
  constexpr double flops_per_test = 8;
  return {.bytes = cost.numbers * number_bytes(config) * static_cast<double>(config.count),
          .flops = flops_per_test * tested + cost.flops_per_pair * (pairs + static_cast<double>(config.count)),
          .interactions = pairs};
}

}  // namespace motes::grid
