#pragma once

#include "sim/core/model.hpp"
#include "sim/models/container/grid/cells.hpp"
#include "sim/models/container/grid/foam.hpp"
#include "sim/models/container/grid/walls.hpp"
#include "sim/solids/container.hpp"

// What the short-range models in a container share: everything except the pair and wall forces.
namespace motes::grid {

inline constexpr double water_density = 1000;

inline ParameterSpec dt_parameter() {
  return {.name = "dt",
          .unit = "time",
          .help = "The simulated time per frame. It is divided into as many sub-steps as stability needs",
          .initial = 0.01,
          .low = 1e-9,
          .high = 1,
          .slider = Slider::relative,
          .slider_low = 0.1,
          .slider_high = 3,
          .is_time_step = true};
}

inline ParameterSpec gravity_parameter() {
  return {.name = "gravity",
          .unit = "length/time\u00b2",
          .help = "A uniform downward acceleration",
          .initial = 9.81,
          .high = 1000,
          .slider_high = 30};
}

inline ParameterSpec pace_parameter() {
  return {.name = "pace",
          .help = "The speed of the scene's moving parts; 0 stops them",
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
  T speed_limit;  // far above any speed that the scene prescribes; it keeps a step stable
  std::uint64_t* speed_limit_uses;

  MemberOf<T, Colouring> colouring;
  T typical;
  T radius;  // the radius that is drawn at full size; 0 if particles have no individual radius
  MemberOf<T, std::int64_t> count;
  Foam<T> foam;
};

// The length, time and speed scales that a model derives from the count and its parameters.
struct Scales {
  double spacing = 0;
  double reach = 0;
  int slices = 1;
  double longest_step = 0;
  double speed_limit = 0;
};

template <class T>
Cells<T> cells_for(const SimulationConfig& config, const Scales& scales);

template <class T>
Params<T> make_params(const StepContext& context, const Scales& scales, WallCache& walls,
                      std::uint8_t* foam_levels);

Warning speed_limit_warning(std::int64_t uses);

// Each particle's size, which the shared loops carry along: a grain's radius, or a water particle's mass.
template <class T>
MOTES_HD T* sizes_of(const Particles<T>& particles) {
  return particles.radius != nullptr ? particles.radius : particles.mass;
}

template <class T>
MOTES_HD void store_particle(const Particles<T>& particles, std::int64_t i, const Vec3<T>& position,
                             const Vec3<T>& velocity, T size) {
  particles.position.set(i, position);
  particles.velocity.set(i, velocity);
  sizes_of(particles)[i] = size;
}

// How far walls act, which is also the scale at which a mesh is resolved.
inline double wall_reach(double spacing) {
  return 1.2 * spacing;
}

// The speed of which `stiffness` is a multiple: that of the fastest motion that the scene prescribes, over
// sqrt(2). For a fall from a height H, it is sqrt(g H).
double speed_scale(const SimulationConfig& config);

// The speed of sound divided by sqrt(g H), for the current gravity and the height that the particles
// really fill; infinite without gravity. A strain e
// stores elastic energy of about (e times this)^2 g H, so the initial state's strain must be in inverse
// proportion.
double relative_stiffness(const SimulationConfig& config, double spacing);

Resolution resolve(const SimulationConfig& config, const Scales& scales);

// The warnings about the solids' places, and then a model's own about its count, or else the inlets'.
std::vector<Warning> container_warnings(const SimulationConfig& config, const std::vector<Warning>& own);

// The cell boundaries on the floor and two walls, without the finer slices along x.
Outline outline_of(const Cells<double>& cells, const Container& container);

// docs/measuring.md explains the counting.
Task build_task(const SimulationConfig& config, std::uint32_t cells);
Task sort_task(const SimulationConfig& config);
Task integrate_task(const SimulationConfig& config, bool packing);
Task flow_task(const SimulationConfig& config);
Task pack_task(const SimulationConfig& config);

struct PassCost {
  const char* name;
  double numbers;  // read and written per particle
  double flops_per_pair;
};

// `pairs` are those within reach, except a particle with itself.
Work pass_work(const SimulationConfig& config, const PassCost& cost, double tested, double pairs);

// In numbers per particle: the sorted copy, the accelerations, the sort's four words and the cells.
inline constexpr int scratch_numbers = 9 + 3 + 4 + 8;

}  // namespace motes::grid
