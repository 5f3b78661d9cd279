#include "app/lab/svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace motes {
namespace {

constexpr double width = 960;
constexpr double height = 520;
constexpr double left = 78;
constexpr double right = width - 12;
constexpr double top = 10;
constexpr double bottom = height - 52;

double place(const LogAxis& axis, double value, double from, double to) {
  const double along = std::log(std::max(value, 1e-300) / axis.from()) / std::log(axis.to() / axis.from());
  return std::lerp(from, to, std::clamp(along, -10.0, 10.0));
}

std::string stroke_of(const ChartLine& line) {
  return fmt::format(R"(stroke="#{:06x}" stroke-width="{}" fill="none")", line.colour, line.weight);
}

std::string marker_of(const ChartLine& line, double x, double y, std::string_view note) {
  if (line.marker == Marker::none) return "";
  return fmt::format(
      R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.5" stroke="#{:06x}" fill="#{:06x}"><title>{}</title></circle>)",
      x, y, line.colour, line.marker == Marker::filled ? line.colour : 0x0B0F19, escape_html(note));
}

class Drawing {
 public:
  explicit Drawing(const Chart& chart) : chart_(&chart) {}

  [[nodiscard]] std::string axes() const {
    std::string svg;
    for (const double tick : chart_->x.decades()) {
      svg += fmt::format(
          R"(<path class="grid" d="M{0:.1f} {1}V{2}"/><text x="{0:.1f}" y="{3}" text-anchor="middle">{4}</text>)",
          x(tick), top, bottom, bottom + 20, chart_->x.label(tick));
    }
    for (const double tick : chart_->y.decades()) {
      svg += fmt::format(
          R"(<path class="grid" d="M{1} {0:.1f}H{2}"/><text x="{3}" y="{0:.1f}" dy="5" text-anchor="end">{4}</text>)",
          y(tick), left, right, left - 8, chart_->y.label(tick));
    }
    return svg +
           fmt::format(
               R"svg(<text x="{}" y="{}" text-anchor="middle">{}</text><text transform="translate(14 {}) rotate(-90)" text-anchor="middle">{}</text>)svg",
               (left + right) / 2, height - 8, escape_html(chart_->x.title), (top + bottom) / 2,
               escape_html(chart_->y.title));
  }

  [[nodiscard]] std::string line(const ChartLine& line) const {
    std::string path;
    std::string marks;
    for (const ChartPoint& point : line.points) {
      path += fmt::format("{:.1f},{:.1f} ", x(point.x), y(point.y));
      if (point.low > 0)
        marks += fmt::format(R"(<path d="M{:.1f} {:.1f}V{:.1f}" stroke="#{:06x}"/>)", x(point.x), y(point.low),
                             y(point.high), line.colour);
      marks += marker_of(line, x(point.x), y(point.y), point.note);
      if (point.flagged)
        marks += fmt::format(R"(<path class="flag" d="M{:.1f} {:.1f}m-6-6l12 12m0-12l-12 12"/>)", x(point.x),
                             y(point.y));
    }
    return fmt::format("<g opacity=\"{}\"><polyline points=\"{}\" {}/>{}</g>\n", line.opacity, path,
                       stroke_of(line), marks);
  }

  [[nodiscard]] std::string note(const ChartNote& note) const {
    return fmt::format(R"(<text class="note" x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)",
                       x(note.x) + (note.leftwards ? -6 : 6), y(note.y) + (note.upwards ? -7 : 17),
                       note.leftwards ? "end" : "start", escape_html(note.text));
  }

 private:
  [[nodiscard]] double x(double value) const { return place(chart_->x, value, left, right); }
  [[nodiscard]] double y(double value) const { return place(chart_->y, value, bottom, top); }

  const Chart* chart_;
};

}  // namespace

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    escaped += std::string_view("&<>\"'").find(c) == std::string_view::npos
                   ? std::string(1, c)
                   : fmt::format("&#{};", static_cast<int>(c));
  }
  return escaped;
}

std::string chart_to_html(const Chart& chart, std::string_view description) {
  const Drawing drawing(chart);
  std::string html = fmt::format(R"(<svg class="chart" viewBox="0 0 {} {}" role="img" aria-label="{}">{})",
                                 width, height, escape_html(description), drawing.axes());
  // An inner <svg> clips its contents.
  html += fmt::format(R"(<svg x="{0}" y="{1}" width="{2}" height="{3}" viewBox="{0} {1} {2} {3}">)", left, top,
                      right - left, bottom - top);
  for (const ChartLine& line : chart.lines) html += drawing.line(line);
  for (const ChartNote& note : chart.notes) html += drawing.note(note);
  html += "</svg></svg>\n<ul class=\"legend\">";
  for (const ChartLine& line : chart.lines) {
    if (line.label.empty()) continue;
    html +=
        fmt::format(R"(<li><svg width="36" height="12" opacity="{}"><path d="M0 6H36" {}/>{}</svg> {}</li>)",
                    line.opacity, stroke_of(line), marker_of(line, 18, 6, ""), escape_html(line.label));
  }
  return html + "</ul>\n";
}

}  // namespace motes
