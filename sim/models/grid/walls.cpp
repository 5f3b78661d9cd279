#include "sim/models/grid/walls.hpp"

namespace motes::grid {

template <class T>
Walls<T> WallCache::at(const StepContext& context) {
  Walls<T> walls = context.config.scene->physics.container.value().walls<T>(context.state.container_clock,
                                                                            context.config.parameters["pace"]);
  if (const Solid<double>& ball = context.state.container_pose.ball; ball.radius > 0) {
    walls.solids[walls.solid_count++] = {
        .centre = cast<T>(ball.centre), .radius = T(ball.radius), .velocity = cast<T>(ball.velocity)};
  }
  return walls;
}

template Walls<float> WallCache::at(const StepContext&);
template Walls<double> WallCache::at(const StepContext&);

}  // namespace motes::grid
