#include "sim/models/grains/params.hpp"
#include "sim/models/grid/gpu.cuh"

namespace motes::grains {

std::unique_ptr<Stepper> make_gpu(const SimulationConfig& config) {
  return make_in_precision<grid::GpuStepper, Physics>(config);
}

}  // namespace motes::grains
