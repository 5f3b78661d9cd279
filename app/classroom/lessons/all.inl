// Each lesson is compiled twice: by nvcc for its GPU part, and by the host
// compiler for the rest. A new one is listed here and in catalogue.cpp.
#include "app/classroom/lessons/common.inl"

// After what they share.
#include "app/classroom/lessons/accuracy.inl"
#include "app/classroom/lessons/algorithm.inl"
#include "app/classroom/lessons/async_launch.inl"
#include "app/classroom/lessons/block_size.inl"
#include "app/classroom/lessons/clocks.inl"
#include "app/classroom/lessons/dead_loop.inl"
#include "app/classroom/lessons/divergence.inl"
#include "app/classroom/lessons/fair_baseline.inl"
#include "app/classroom/lessons/inside_a_kernel.inl"
#include "app/classroom/lessons/kernel_ladder.inl"
#include "app/classroom/lessons/memory_layout.inl"
#include "app/classroom/lessons/small_n.inl"
#include "app/classroom/lessons/transfers.inl"
#include "app/classroom/lessons/warm_up.inl"
