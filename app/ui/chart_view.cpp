#include "app/ui/chart_view.hpp"

#include <implot.h>

#include <algorithm>
#include <cmath>

#include "app/ui/widgets.hpp"

namespace motes::ui {
namespace {

void set_up_axis(ImAxis id, const LogAxis& axis, bool titled, float labels_that_fit) {
  const std::vector<double> ticks = axis.decades();
  const auto stride =
      1 + static_cast<std::size_t>(static_cast<float>(ticks.size() - 1) / std::max(labels_that_fit, 1.0F));
  std::vector<std::string> labels(ticks.size());
  std::vector<const char*> pointers(ticks.size());
  for (std::size_t i = 0; i < ticks.size(); ++i) {
    if (i % stride == 0) labels[i] = axis.label(ticks[i]);
    pointers[i] = labels[i].c_str();
  }
  ImPlot::SetupAxis(id, titled ? axis.title.c_str() : nullptr, ImPlotAxisFlags_NoHighlight);
  ImPlot::SetupAxisScale(id, ImPlotScale_Log10);
  ImPlot::SetupAxisLimits(id, axis.from(), axis.to(), ImPlotCond_Always);
  ImPlot::SetupAxisTicks(id, ticks.data(), static_cast<int>(ticks.size()), pointers.data());
}

void decorate(const ChartPoint& point, ImU32 colour) {
  ImDrawList& canvas = *ImPlot::GetPlotDrawList();
  const ImVec2 at = ImPlot::PlotToPixels(point.x, point.y);
  const float reach = em(0.35F);
  if (point.low > 0)
    canvas.AddLine(ImPlot::PlotToPixels(point.x, point.low), ImPlot::PlotToPixels(point.x, point.high), colour);
  if (point.flagged) {
    canvas.AddLine({at.x - reach, at.y - reach}, {at.x + reach, at.y + reach}, bright);
    canvas.AddLine({at.x - reach, at.y + reach}, {at.x + reach, at.y - reach}, bright);
  }
  if (!point.note.empty() && ImPlot::IsPlotHovered() &&
      ImGui::IsMouseHoveringRect({at.x - reach, at.y - reach}, {at.x + reach, at.y + reach})) {
    ImGui::SetTooltip("%s", point.note.c_str());
  }
}

void plot(const ChartLine& line, std::size_t index) {
  if (line.points.empty()) return;
  const ImU32 colour = rgb(line.colour, static_cast<std::uint32_t>(255 * line.opacity));
  const ImVec4 shade = ImGui::ColorConvertU32ToFloat4(colour);
  ImPlot::SetNextLineStyle(shade, em(line.weight / 16));
  if (line.marker != Marker::none) {
    ImPlot::SetNextMarkerStyle(ImPlotMarker_Circle, em(line.weight == 0 ? 0.36F : 0.17F),
                               line.marker == Marker::filled ? shade : ImGui::ColorConvertU32ToFloat4(ink),
                               em(0.08F), shade);
  }
  // Lines with one label share a legend entry; what follows "##" is not shown.
  const std::string label = line.label.empty() ? "##" + std::to_string(index) : line.label;
  ImPlot::PlotLine(label.c_str(), &line.points.front().x, &line.points.front().y,
                   static_cast<int>(line.points.size()), 0, 0, sizeof(ChartPoint));
  ImPlot::PushPlotClipRect();
  for (const ChartPoint& point : line.points) decorate(point, colour);
  ImPlot::PopPlotClipRect();
}

}  // namespace

void show_chart(const char* id, const Chart& chart, float height, bool roomy, float type_size,
                bool legend_beside) {
  const Font font(type_size * (roomy ? 0.95F : 0.82F), false);
  const float width = ImGui::GetContentRegionAvail().x;
  if (!ImPlot::BeginPlot(
          id, {width, height},
          ImPlotFlags_NoTitle | ImPlotFlags_NoMenus | ImPlotFlags_NoMouseText | ImPlotFlags_NoBoxSelect))
    return;
  set_up_axis(ImAxis_X1, chart.x, roomy, width / em(2.8F * type_size));
  set_up_axis(ImAxis_Y1, chart.y, roomy, height / em(1.4F * type_size));
  ImPlot::SetupLegend(legend_beside ? ImPlotLocation_East : ImPlotLocation_NorthWest,
                      ImPlotLegendFlags_NoMenus | ImPlotLegendFlags_NoButtons |
                          (legend_beside ? ImPlotLegendFlags_Outside : 0));
  for (std::size_t index = 0; index < chart.lines.size(); ++index) plot(chart.lines[index], index);
  for (const ChartNote& note : chart.notes) {
    ImPlot::Annotation(note.x, note.y, {0, 0, 0, 0},
                       {note.leftwards ? -1.0F : 1.0F, note.upwards ? -1.0F : 1.0F}, true, "%s",
                       note.text.c_str());
  }
  ImPlot::EndPlot();
}

void show_machine_charts(std::span<const MachineChart> charts, float height, bool roomy) {
  const auto count = static_cast<float>(charts.size());
  const float width = ImGui::GetContentRegionAvail().x;
  // Cells about twice as wide as they are tall.
  const float columns =
      std::clamp(std::round(std::sqrt(count * width / (2 * height))), 1.0F, std::max(count, 1.0F));
  const float rows = std::ceil(count / columns);
  const ImVec2 gap = ImGui::GetStyle().ItemSpacing;
  const ImVec2 cell{(width + gap.x) / columns - gap.x, (height + gap.y) / rows - gap.y};
  for (std::size_t i = 0; i < charts.size(); ++i) {
    if (i % static_cast<std::size_t>(columns) != 0) ImGui::SameLine();
    if (ImGui::BeginChild(("machine " + std::to_string(i)).c_str(), cell, 0, ImGuiWindowFlags_NoScrollbar)) {
      {
        const Font font(roomy ? 0.9F : 0.8F, false);
        text(shortened(charts[i].title, cell.x), charts[i].recorded ? caution : muted);
      }
      tooltip(charts[i].title);
      show_chart("##chart", charts[i].chart, std::max(ImGui::GetContentRegionAvail().y, em(3)),
                 roomy && cell.y > em(16));
    }
    ImGui::EndChild();
  }
}

}  // namespace motes::ui
