#include "sim/models/fluid/params.hpp"
#include "sim/models/grid/gpu.cuh"
#include "sim/models/grid/stepper.hpp"

namespace motes::fluid {

template <class T>
using GpuStepper = grid::GridStepper<Physics, grid::GpuLoops<T>>;

std::unique_ptr<Stepper> make_gpu(const SimulationConfig& config) {
  return make_in_precision<GpuStepper>(config);
}

}  // namespace motes::fluid
