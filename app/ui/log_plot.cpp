#include "app/ui/log_plot.hpp"

#include <fmt/format.h>
#include <implot.h>

#include <algorithm>
#include <cmath>

#include "app/ui/widgets.hpp"
#include "sim/core/text.hpp"

namespace motes::ui {
namespace {

void set_up(ImAxis id, const LogAxis& axis, float length, float room_per_label) {
  const auto first = static_cast<int>(std::ceil(std::log10(axis.low) - 1e-9));
  const auto last = static_cast<int>(std::floor(std::log10(axis.high) + 1e-9));
  const int stride =
      1 + static_cast<int>(static_cast<float>(last - first) * room_per_label / std::max(length, 1.0F));
  std::vector<double> ticks;
  std::vector<std::string> labels;
  for (int exponent = first; exponent <= last; ++exponent) {
    ticks.push_back(std::pow(10.0, exponent));
    labels.push_back(exponent % stride == 0 ? axis.label(ticks.back()) : "");
  }
  std::vector<const char*> pointers(labels.size());
  std::ranges::transform(labels, pointers.begin(), [](const std::string& label) { return label.c_str(); });
  ImPlot::SetupAxis(id, nullptr, ImPlotAxisFlags_NoHighlight);
  ImPlot::SetupAxisScale(id, ImPlotScale_Log10);
  ImPlot::SetupAxisLimits(id, axis.low / 1.5, axis.high * 1.7, ImPlotCond_Always);
  ImPlot::SetupAxisTicks(id, ticks.data(), static_cast<int>(ticks.size()), pointers.data());
}

}  // namespace

void LogAxis::include(double value) {
  if (!(value > 0) || !std::isfinite(value)) return;
  low = std::min(low, std::pow(10.0, std::floor(std::log10(value))));
  high = std::max(high, std::pow(10.0, std::ceil(std::log10(value))));
}

std::string count_label(double count) {
  return format_short(count);
}

std::string ms_label(double ms) {
  if (ms >= 999) return fmt::format("{:g} s", ms / 1000);
  return ms < 0.999 ? fmt::format("{:g} \u00b5s", ms * 1000) : fmt::format("{:g} ms", ms);
}

void log_plot(const char* id, float height, const LogAxis& x, const LogAxis& y,
              const std::function<void()>& contents) {
  const Font font(0.82F, false);
  const float width = ImGui::GetContentRegionAvail().x;
  if (!ImPlot::BeginPlot(
          id, {width, height},
          ImPlotFlags_NoTitle | ImPlotFlags_NoMenus | ImPlotFlags_NoMouseText | ImPlotFlags_NoBoxSelect))
    return;
  set_up(ImAxis_X1, x, width, em(2.6F));
  set_up(ImAxis_Y1, y, height, em(1.3F));
  ImPlot::SetupLegend(ImPlotLocation_NorthWest, ImPlotLegendFlags_NoMenus);
  contents();
  ImPlot::EndPlot();
}

void Line::plot() const {
  const ImVec4 shade = ImGui::ColorConvertU32ToFloat4(colour);
  ImPlot::SetNextLineStyle(shade, em(weight / 16));
  if (marker != Marker::none) {
    ImPlot::SetNextMarkerStyle(ImPlotMarker_Circle, em(0.17F),
                               marker == Marker::filled ? shade : ImGui::ColorConvertU32ToFloat4(ink),
                               em(0.08F), shade);
  }
  ImPlot::PlotLine(label.c_str(), xs.data(), ys.data(), static_cast<int>(xs.size()));
}

void plot_note(double x, double y, ImVec2 offset_in_em, const std::string& words, ImU32 colour) {
  ImPlot::PushStyleColor(ImPlotCol_InlayText, colour);
  ImPlot::Annotation(x, y, {0, 0, 0, 0}, {em(offset_in_em.x), em(offset_in_em.y)}, true, "%s", words.c_str());
  ImPlot::PopStyleColor();
}

}  // namespace motes::ui
