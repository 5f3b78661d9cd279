#include "app/lab/charts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/lab/colours.hpp"
#include "app/lab/findings.hpp"
#include "sim/base/text.hpp"

namespace motes {
namespace {

// Paths keep their own colours, unless another axis makes several curves of each.
std::uint32_t colour_of(const Case& of, std::size_t index) {
  constexpr std::array<std::uint32_t, 8> colours{0x56B4E9, 0xF0A91E, 0x1FBF92, 0xCC79A7,
                                                 0xF0E442, 0xE8601C, 0x9C8CFF, 0xC8D0E0};
  return of.varied.empty() ? hex_colour(of.execution) : colours.at(index % colours.size());
}

ChartLine kernel_line(const Curve& curve, std::uint32_t colour) {
  ChartLine line{"", colour, 0.5F, 1};
  for (const CurvePoint& point : curve.points) line.points.push_back({point.count, point.kernel_ms});
  return line;
}

}  // namespace

Chart empty_scaling_chart() {
  return {{1e3, 1e5, count_label, "particles"}, {0.1, 100, ms_label, "time of a step"}};
}

void add_live_curve(Chart& chart, const Curve& curve) {
  ChartLine total{label_of(curve.execution), hex_colour(curve.execution), 1, 2, Marker::hollow};
  for (const CurvePoint& point : curve.points) total.points.push_back({point.count, point.total_ms});
  chart.add(kernel_line(curve, total.colour));
  chart.add(std::move(total));
}

void add_sweep(Chart& chart, const SweepResult& result, int source, const std::string& tag, bool with_kernels) {
  const std::vector<Case> cases = result.measured_cases();
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const Case& of = cases[index];
    ChartLine line{result.plan.label(of) + tag, colour_of(of, index), source == 0 ? 1 : 0.6F,
                   source == 0 ? 2 : 1.3F,      Marker::filled,       source};
    for (const SweepPoint* point : result.points_of(of)) {
      const Summary& ms = point->step.summary;
      line.points.push_back({static_cast<double>(point->count), ms.median, ms.p05, ms.p95, point->noisy(),
                             fmt::format("{}: {} particles, {}{}", line.label, format_count(point->count),
                                         format_ms(ms.median), point->noisy() ? ", noisy" : "")});
    }
    const bool kernel_shown = index > 0 && cases[index - 1].execution.backend == of.execution.backend &&
                              cases[index - 1].varied == of.varied;
    if (with_kernels && !kernel_shown) chart.add(kernel_line(result.curve(of), line.colour));
    chart.add(std::move(line));
  }
}

void add_crossover(Chart& chart, const Curve& baseline, const Curve& challenger) {
  if (const auto even = crossover(baseline, challenger, &CurvePoint::total_ms)) {
    chart.add_upright(*even, baseline.at(*even, &CurvePoint::total_ms).value_or(chart.y.low),
                      "crossover " + format_rough(*even));
  }
}

void add_sixty_fps(Chart& chart) {
  chart.add_level(1000.0 / 60, "60 fps");
}

std::string letter_of(std::size_t index) {
  return std::string(1, static_cast<char>('A' + index % 26)) + (index < 26 ? "" : std::to_string(index / 26));
}

Chart scaling_chart(std::span<const LabelledSweep* const> sweeps) {
  Chart chart = empty_scaling_chart();
  for (std::size_t i = 0; i < sweeps.size(); ++i) {
    std::string tag = sweeps.size() > 1 ? " \u00b7 " + letter_of(i) : "";
    if (sweeps[i]->origin == LabelledSweep::Origin::recording) tag += " (recording)";
    add_sweep(chart, sweeps[i]->result, static_cast<int>(i), tag, sweeps.size() == 1);
  }
  if (sweeps.size() == 1) {
    const SweepResult& result = sweeps.front()->result;
    const std::vector<Case> cases = result.measured_cases();
    const auto gpu = std::ranges::find_if(cases, [](const Case& of) { return of.execution.on_gpu(); });
    if (const auto baseline = gpu != cases.end() ? baseline_for(result, *gpu) : std::nullopt)
      add_crossover(chart, result.curve(*baseline), result.curve(*gpu));
  }
  add_sixty_fps(chart);
  return chart;
}

Chart roofline_chart(const Ceilings& ceilings, Precision precision) {
  Chart chart{{0.1, 100, plain_label, "flops a byte"}, {1, 100, plain_label, "GFLOP/s"}};
  for (const Backend backend : {Backend::gpu, Backend::cpu, Backend::cpu_scalar}) {
    const Roof* const roof = ceilings.roof_of(backend);
    if (roof == nullptr) continue;
    const double ridge = roof->flops_per_s(precision) / roof->bytes_per_s;
    const double top = roof->flops_per_s(precision) / 1e9;
    chart.add({fmt::format("{} roof", name_of(backend)),
               hex_colour(ExecutionConfig{.backend = backend}),
               0.9F,
               1.5F,
               Marker::none,
               0,
               {{ridge, top}}});
  }
  return chart;
}

void add_kernel(Chart& chart, const RooflinePoint& place, std::uint32_t colour, std::string note) {
  chart.add({"",
             colour,
             1,
             0,
             place.fits_in_cache ? Marker::hollow : Marker::filled,
             0,
             {{place.intensity, place.flops_per_s / 1e9, 0, 0, false, std::move(note)}}});
}

// A roof starts as its ridge alone, because its ends depend on the axes.
void extend_roofs(Chart& chart) {
  for (ChartLine& line : chart.lines) {
    if (line.weight == 0) continue;
    const ChartPoint ridge = line.points.front();
    line.points = {{chart.x.from(), ridge.y * chart.x.from() / ridge.x}, ridge, {chart.x.to(), ridge.y}};
  }
}

Chart roofline_chart(const SweepResult& result) {
  const Ceilings ceilings = result.ceilings.value_or(Ceilings{});
  const Precision precision = result.points.empty() ? Precision::f32 : result.points.front().of.precision;
  Chart chart = roofline_chart(ceilings, precision);
  chart.y.title += fmt::format(" in {}", name_of(precision));
  for (const SweepPoint& point : result.points) {
    const Roof* const roof = ceilings.roof_of(point.of.execution.backend);
    if (roof == nullptr || point.of.precision != precision) continue;
    if (const auto place =
            place_under(*roof, precision, point.work, point.kernel().summary.median, point.state_bytes)) {
      add_kernel(chart, *place, hex_colour(ExecutionConfig{.backend = point.of.execution.backend}),
                 fmt::format("{}: {} particles, {}", result.plan.label(point.of), format_count(point.count),
                             place->describe()));
    }
  }
  extend_roofs(chart);
  return chart;
}

}  // namespace motes
