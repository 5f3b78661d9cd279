#include "sim/models/grid/params.hpp"

#include <algorithm>

namespace motes::grid {
namespace {

constexpr double record_flops = 12;

double number_bytes(const Setup& setup) {
  return static_cast<double>(size_of(setup.precision));
}

Task task_of(const char* name, const Setup& setup, const Work& each) {
  return {Stage::kernel, name, each * static_cast<double>(setup.count)};
}

}  // namespace

template <class T>
Params<T> make_params(const StepContext& context, const Scales& scales) {
  const Setup& setup = context.setup;
  const Scene& scene = *setup.scene;
  const Container& container = scene.container.value();
  const double clock = context.state.container_clock;
  const double tilt = container.tilt(clock);
  return {.cells = make_cells<T>(container.low, container.high, scales.reach, scales.slices, setup.count),
          .walls = container.walls<T>(clock, setup.parameters["pace"]),
          .gravity = cast<T>(Vec3d{std::sin(tilt), 0, -std::cos(tilt)} * setup.parameters["gravity"]),
          .dt = T(setup.parameters["dt"] / resolve(setup, scales).sub_steps),
          .spacing = T(scales.spacing),
          .speed_limit = T(scales.speed_limit),
          .colouring = scene.look.colouring,
          .typical = T(scene.look.typical),
          .radius = T(setup.model().columns.size == Columns::Size::radius ? scales.spacing / 2 : 0),
          .count = setup.count};
}

template Params<float> make_params(const StepContext&, const Scales&);
template Params<double> make_params(const StepContext&, const Scales&);

double falling_speed(const Setup& setup) {
  const Container& container = setup.scene->container.value();
  const double gravity =
      std::max({setup.parameters["gravity"], setup.scene->parameters["gravity"], container.rated_gravity, 0.1});
  return std::sqrt(gravity * (container.fill_high.z - container.low.z));
}

Resolution resolve(const Setup& setup, const Scales& scales) {
  return {scales.spacing / 2,
          static_cast<int>(std::min(std::ceil(setup.parameters["dt"] / scales.longest_step), 1e9))};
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

Task build_task(const Setup& setup, std::uint32_t cells) {
  Task task = task_of("build", setup, {.bytes = 3 * number_bytes(setup) + 8, .flops = 6});
  task.work.bytes += 12.0 * cells;
  return task;
}

Task sort_task(const Setup& setup) {
  return task_of("sort", setup, {.bytes = 15 * number_bytes(setup) + 28});
}

Task integrate_task(const Setup& setup, bool packing) {
  Work each{.bytes = 18 * number_bytes(setup) + 8, .flops = 30};
  if (packing) each += {.bytes = sizeof(DrawRecord), .flops = record_flops};
  return task_of("integrate", setup, each);
}

Task pack_task(const Setup& setup) {
  return task_of("pack", setup,
                 {.bytes = 7 * number_bytes(setup) + 4 + sizeof(DrawRecord), .flops = record_flops});
}

Work pass_work(const Setup& setup, const PassCost& cost, double tested, double within_reach) {
  constexpr double flops_per_test = 8;
  return {.bytes = cost.numbers * number_bytes(setup) * static_cast<double>(setup.count),
          .flops = flops_per_test * tested + cost.flops_per_pair * within_reach,
          .interactions = within_reach - static_cast<double>(setup.count)};  // each meets itself too
}

}  // namespace motes::grid
