// The lessons' texts and CPU parts. It is optimised as the simulator's loops are.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <numeric>

#include "app/classroom/lesson.hpp"
#include "app/lab/fits.hpp"
#include "sim/base/platform.hpp"
#include "sim/base/text.hpp"
#include "sim/cpu/parallel.hpp"
#include "sim/scenes/catalogue.hpp"
#include "sim/scenes/model_registry.hpp"
#include "sim/simulation/accuracy.hpp"
#include "sim/simulation/diagnostics.hpp"

namespace motes::lessons {
namespace {

using Kind = Figure::Kind;
using fmt::format;

std::string times(double ratio) {
  return format_figure(ratio) + " times";
}

std::string faster_or_slower(double ms, double than_ms) {
  return format_speed_up(than_ms / ms);
}

}  // namespace
}  // namespace motes::lessons

#include "app/classroom/lessons/all.inl"

namespace motes {

std::vector<Lesson> all_lessons() {
  using namespace lessons;
  return {async_launch::lesson(), clocks::lesson(),          warm_up::lesson(),    dead_loop::lesson(),
          transfers::lesson(),    fair_baseline::lesson(),   small_n::lesson(),    memory_layout::lesson(),
          block_size::lesson(),   inside_a_kernel::lesson(), divergence::lesson(), kernel_ladder::lesson(),
          algorithm::lesson(),    accuracy::lesson()};
}

}  // namespace motes
