#include "app/classroom/lessons/catalogue.hpp"

#include "app/classroom/course.hpp"

namespace motes {

std::vector<Lesson> all_lessons() {
  using namespace lessons;
  return {async_launch_lesson(),  clocks_lesson(),        warm_up_lesson(),       dead_loop_lesson(),
          transfers_lesson(),     fair_baseline_lesson(), small_n_lesson(),       launch_overhead_lesson(),
          memory_layout_lesson(), kernel_fusion_lesson(), block_size_lesson(),    inside_a_kernel_lesson(),
          divergence_lesson(),    kernel_ladder_lesson(), algorithm_lesson(),     accuracy_lesson(),
          portability_lesson(),   races_lesson(),         false_sharing_lesson(), load_balance_lesson()};
}

}  // namespace motes
