#include "sim/models/nbody/params.hpp"

#include "sim/models/gravity/stepper.hpp"

namespace motes::nbody {

constexpr std::array<std::string_view, 4> scenes{"plummer", "cube", "figure-eight", "solar-system"};

constexpr Model model{.name = "nbody",
                      .family = gravity::family,
                      .parameters = gravity::parameters,
                      .scenes = scenes,
                      .columns = {Columns::Size::mass},
                      .scratch_numbers = gravity::StepperBase<float>::scratch_numbers,
                      .cost_exponent = 2,
                      .count_per_core = 2'500,
                      .count_per_multiprocessor = 6'000,
                      .make_cpu = make_cpu,
                      .make_gpu = MOTES_IF_CUDA(make_gpu)};

Task forces_task(const Setup& setup, double share) {
  const auto count = static_cast<double>(setup.count);
  const Work all{.bytes = 7.0 * count * static_cast<double>(size_of(setup.precision)),
                 .flops = gravity::flops_per_pair * count * count / 2,
                 .interactions = count * count};
  return {Stage::kernel, "forces", all * share};
}

}  // namespace motes::nbody
