#pragma once

#include <span>

#include "app/lab/chart.hpp"
#include "app/lab/roofline.hpp"
#include "app/lab/sweep_result.hpp"

// The scaling and roofline plots.
namespace motes {

inline constexpr std::string_view scaling_caption =
    "Thick lines are median step times, including transfers but not drawing, and thin lines are the kernels "
    "alone. Whiskers run from the 5th to the 95th percentile. Crosses mark points that are noisy, or were "
    "measured while the machine was busy.";
inline constexpr std::string_view roofline_caption =
    "Each dot is a kernel at one count. Hollow dots have data that fits in the cache, and may lie above the "
    "memory ceiling.";

Chart empty_scaling_chart();

// The step as a thick line and its kernel as a thin one, with hollow points.
void add_live_curve(Chart& chart, const Curve& curve);

// Filled points with whiskers from the 5th to the 95th percentile. A chart holds only one machine's curves.
void add_sweep(Chart& chart, const SweepResult& result, bool with_kernels);

// Both curves must be from one machine.
void add_crossover(Chart& chart, const Curve& baseline, const Curve& challenger);

void add_sixty_fps(Chart& chart);

// One chart per sweep, so that two machines never appear to compete. All have the same axis ranges.
std::vector<Chart> scaling_charts(std::span<const LabelledSweep* const> sweeps);

// A, B, C ..., for telling sweeps apart.
std::string letter_of(std::size_t index);

// A roof for each backend that was measured. Kernels whose data fits in the cache are hollow.
Chart roofline_chart(const Ceilings& ceilings, Precision precision);
void add_kernel(Chart& chart, const RooflinePoint& place, std::uint32_t colour, std::string note);
void extend_roofs(Chart& chart);
Chart roofline_chart(const SweepResult& result);

}  // namespace motes
