#include "sim/models/tree/params.hpp"

#include <algorithm>

#include "sim/models/gravity/stepper.hpp"
#include "sim/models/tree/law.hpp"

namespace motes::tree {
namespace {

constexpr std::array<std::string_view, 1> scenes{"galaxies"};

constexpr auto parameters = [] {
  std::array<ParameterSpec, gravity::parameters.size() + 1> all{};
  std::ranges::copy(gravity::parameters, all.begin());
  all.back() = {
      .name = "theta",
      .help = "The largest angle that a cell may span and still count as one body; smaller is more exact",
      .initial = 0.6,
      .high = 1,
      .slider_low = 0.1,
      .affects_cost = true};
  return all;
}();

double point_bytes(const Setup& setup) {
  return 4.0 * static_cast<double>(size_of(setup.precision));
}

}  // namespace

constexpr Model model{.name = "tree",
                      .family = gravity::family,
                      .parameters = parameters,
                      .scenes = scenes,
                      .columns = {Columns::Size::mass},
                      .has_cells = true,
                      .scratch_numbers = gravity::StepperBase<float>::scratch_numbers + 17,
                      .cost_exponent = 1.1,
                      .count_per_core = 5'000,
                      .count_per_multiprocessor = 12'000,
                      .most_particles = most_sortable,
                      .make_cpu = make_cpu,
                      .make_gpu = MOTES_IF_CUDA(make_gpu)};

Task sort_task(const Setup& setup, int passes) {
  constexpr double pair_bytes = 12;
  const Work each{.bytes = 3 * point_bytes(setup) + 2 * pair_bytes * (passes + 1), .flops = 6};
  return {Stage::kernel, "sort", each * static_cast<double>(setup.count)};
}

Task build_task(const Setup& setup) {
  return {Stage::kernel, "build",
          Work{.bytes = 2 * point_bytes(setup) + 8, .flops = 36} * static_cast<double>(setup.count)};
}

Work walk_work(const Setup& setup, double with_bodies, double with_cells) {
  return {.bytes = 3 * point_bytes(setup) * static_cast<double>(setup.count),
          .flops = gravity::flops_per_interaction * with_bodies + flops_per_cell * with_cells,
          .interactions = with_bodies + with_cells};
}

}  // namespace motes::tree
