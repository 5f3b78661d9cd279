#pragma once

#include "app/classroom/framework/lesson.hpp"

// Each is defined in the file of the same name.
namespace motes::lessons {

Lesson async_launch_lesson();
Lesson clocks_lesson();
Lesson warm_up_lesson();
Lesson dead_loop_lesson();
Lesson transfers_lesson();
Lesson fair_baseline_lesson();
Lesson small_n_lesson();
Lesson launch_overhead_lesson();
Lesson memory_layout_lesson();
Lesson kernel_fusion_lesson();
Lesson block_size_lesson();
Lesson inside_a_kernel_lesson();
Lesson divergence_lesson();
Lesson kernel_ladder_lesson();
Lesson algorithm_lesson();
Lesson accuracy_lesson();
Lesson portability_lesson();
Lesson races_lesson();
Lesson false_sharing_lesson();
Lesson load_balance_lesson();

}  // namespace motes::lessons
