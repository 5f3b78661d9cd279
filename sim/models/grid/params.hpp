#pragma once

#include "sim/core/model.hpp"
#include "sim/models/grid/cells.hpp"

// What models of near neighbours in a container share: all but the law between two particles, and with a wall.
namespace motes::grid {

inline ParameterSpec dt_parameter() {
  return {.name = "dt",
          .unit = "time",
          .help = "A frame's time. It is cut into as many steps as the count needs to be stable",
          .initial = 0.01,
          .low = 1e-9,
          .high = 1,
          .slider = Slider::relative,
          .slider_low = 0.1,
          .slider_high = 3};
}

inline ParameterSpec gravity_parameter() {
  return {.name = "gravity",
          .unit = "length/time\u00b2",
          .help = "A uniform downward pull",
          .initial = 9.81,
          .high = 1000,
          .slider_high = 30};
}

inline ParameterSpec pace_parameter() {
  return {.name = "pace",
          .help = "How fast the scene's moving parts go; 0 stops them",
          .initial = 1,
          .high = 2,
          .slider_high = 2};
}

// The constants during one step.
template <class T>
struct Params {
  Cells<T> cells;
  Walls<T> walls;
  Vec3<T> gravity;
  T dt;
  T spacing;
  T speed_limit;  // nothing in a scene comes near it; it is there so that nothing can jump a wall

  Colouring colouring;
  T typical;
  T radius;  // that is drawn at full size; 0 if particles have none of their own
  std::int64_t count;
};

// What a model decides from the count and its parameters.
struct Scales {
  double spacing = 0;
  double reach = 0;
  int slices = 1;
  double longest_step = 0;
  double speed_limit = 0;
};

template <class T>
Params<T> make_params(const StepContext& context, const Scales& scales);

// sqrt(g H), for the fall from the top of the fill, under the scene's gravity or the present one if that is
// more.
double falling_speed(const SimulationConfig& config);

Resolution resolve(const SimulationConfig& config, const Scales& scales);

// The cells, as they meet the floor and two walls, without their finer slices along x.
Outline outline_of(const Cells<double>& cells, const Container& container);

// docs/measuring.md explains the counting.
Task build_task(const SimulationConfig& config, std::uint32_t cells);
Task sort_task(const SimulationConfig& config);
Task integrate_task(const SimulationConfig& config, bool packing);
Task pack_task(const SimulationConfig& config);

struct PassCost {
  const char* name;
  double numbers;  // read and written, for a particle
  double flops_per_pair;
};

Work pass_work(const SimulationConfig& config, const PassCost& cost, double tested, double within_reach);

// In numbers a particle: the sorted copy, the accelerations, the sort's three words and the cells.
inline constexpr int scratch_numbers = 9 + 3 + 4 + 8;

}  // namespace motes::grid
