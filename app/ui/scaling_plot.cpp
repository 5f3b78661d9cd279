#include "app/ui/scaling_plot.hpp"

#include <fmt/format.h>
#include <implot.h>

#include <algorithm>

#include "app/ui/log_plot.hpp"
#include "app/ui/widgets.hpp"
#include "sim/core/text.hpp"

namespace motes::ui {
namespace {

// The two curves that the speed-up compares.
struct Contest {
  const Curve* baseline = nullptr;
  const Curve* challenger = nullptr;
};

const Curve* curve_of(std::span<const Curve> curves, Path path, Backend backend) {
  path.backend = backend;
  const auto found = std::ranges::find(curves, essential(path), &Curve::path);
  return found == curves.end() ? nullptr : &*found;
}

// The GPU against the CPU code in use; with no GPU, the two kinds of CPU code.
Contest choose_contest(std::span<const Curve> curves, const Path& path, bool has_gpu) {
  const Curve* const scalar = curve_of(curves, path, Backend::cpu_scalar);
  const Curve* const cpu = curve_of(curves, path, Backend::cpu);
  if (!has_gpu) return {scalar, cpu};
  return {path.backend == Backend::cpu_scalar || cpu == nullptr ? scalar : cpu,
          curve_of(curves, path, Backend::gpu)};
}

void plot_curve(const Curve& curve) {
  Line total{label_of(curve.path), colour_of(curve.path), 2, Marker::hollow};
  Line kernel{"##kernel " + total.label, with_alpha(total.colour, 130), 1, Marker::none};
  for (const CurvePoint& point : curve.points) {
    total.add(point.count, point.total_ms);
    kernel.add(point.count, point.kernel_ms);
  }
  kernel.plot();
  total.plot();
}

void plot_guides(const LogAxis& counts, const LogAxis& times, double count, const Contest& contest) {
  constexpr double frame_ms = 1000.0 / 60;
  Line{"##60",       with_alpha(bright, 110),           1,
       Marker::none, {counts.low / 2, counts.high * 2}, {frame_ms, frame_ms}}
      .plot();
  plot_note(counts.high * 2, frame_ms, {-0.1F, 0.01F}, "60 fps", bright);
  Line{"##now", with_alpha(bright, 50), 1, Marker::none, {count, count}, {times.low / 2, times.high * 2}}
      .plot();
  if (contest.baseline == nullptr || contest.challenger == nullptr) return;
  if (const auto even = crossover(*contest.baseline, *contest.challenger, &CurvePoint::total_ms)) {
    const double ms = contest.baseline->at(*even, &CurvePoint::total_ms).value_or(times.low);
    Line{"##even", bright, 1, Marker::filled, {*even, *even}, {ms, times.low / 2}}.plot();
    plot_note(*even, times.low / 2, {0.1F, -0.1F}, "crossover " + format_short(*even), bright);
  }
}

std::string times_as_fast(double ratio) {
  return ratio >= 1 ? format_figure(ratio) + "\u00d7 faster" : format_figure(1 / ratio) + "\u00d7 slower";
}

std::string speed_up(const Contest& contest, double count, const Machine& machine) {
  const auto ratio = [&](Measure measure) -> std::optional<double> {
    if (contest.baseline == nullptr || contest.challenger == nullptr) return std::nullopt;
    const auto slow = contest.baseline->at(count, measure);
    const auto fast = contest.challenger->at(count, measure);
    return slow && fast ? std::optional(*slow / *fast) : std::nullopt;
  };
  const auto kernel = ratio(&CurvePoint::kernel_ms);
  const auto total = ratio(&CurvePoint::total_ms);
  if (!kernel || !total) {
    return machine.has_gpu() ? "Press G to measure this count on the other processor too, and get the speed-up."
                             : "Try both cpu and cpu-scalar at this count to get the speed-up.";
  }
  return fmt::format("Against {}, {} is {} with transfers, and its kernel alone {}.",
                     machine.describe(contest.baseline->path), label_of(contest.challenger->path),
                     times_as_fast(*total), times_as_fast(*kernel));
}

}  // namespace

void build_scaling_plot(const FrameLoop& loop, float height) {
  const Setup& setup = loop.wanted();
  const Machine& machine = loop.abilities().machine;
  const std::vector<Curve> curves = loop.curves().comparable_to(setup);
  const Contest contest = choose_contest(curves, setup.path, machine.has_gpu());
  const auto count = static_cast<double>(setup.count);

  LogAxis counts{100, 1e6, count_label};
  LogAxis times{0.1, 100, ms_label};
  counts.include(count);
  for (const Curve& curve : curves) {
    for (const CurvePoint& point : curve.points) {
      counts.include(point.count);
      times.include(point.kernel_ms);
      times.include(point.total_ms);
    }
  }
  heading("TIME OF A STEP AGAINST PARTICLES");
  tooltip(
      "Drag the slider and switch paths to fill it in. A thick line is a step with its transfers, a thin one "
      "the kernel "
      "alone; neither includes drawing. Hollow points are medians of live frames, in which a GPU may be "
      "clocked down.");
  log_plot("##scaling", height, counts, times, [&] {
    plot_guides(counts, times, count, contest);
    for (const Curve& curve : curves) plot_curve(curve);
  });
  steady_paragraph(speed_up(contest, count, machine), 2, accent);
}

}  // namespace motes::ui
