#include "app/lab/svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "sim/base/text.hpp"

namespace motes {
namespace {

constexpr double width = ChartSize().width;
constexpr double height = ChartSize().height;
constexpr double left = 78;
constexpr double top = 10;

double place(const LogAxis& axis, double value, double from, double to) {
  const double along = std::log(std::max(value, 1e-300) / axis.from()) / std::log(axis.to() / axis.from());
  return std::lerp(from, to, std::clamp(along, -10.0, 10.0));
}

// Colours are written as attributes, which every editor and slide program understands.
struct Palette {
  std::uint32_t background, text, muted, grid, caution;
  bool light;

  // A chart's colours are meant for a dark background. On white, greys are inverted and the rest darkened.
  [[nodiscard]] std::uint32_t shade(std::uint32_t colour) const {
    if (!light) return colour;
    const std::array<double, 3> rgb{static_cast<double>(colour >> 16U),
                                    static_cast<double>((colour >> 8U) & 255U),
                                    static_cast<double>(colour & 255U)};
    if (std::ranges::min(rgb) > 200) return text;
    const double scale =
        std::min(1.0, 135 / std::max(0.2126 * rgb[0] + 0.7152 * rgb[1] + 0.0722 * rgb[2], 1.0));
    std::uint32_t darker = 0;
    for (const double channel : rgb) darker = (darker << 8U) | static_cast<std::uint32_t>(channel * scale);
    return darker;
  }
};

Palette palette_of(Theme theme) {
  if (theme == Theme::light) return {0xFFFFFF, 0x161B26, 0x4A5570, 0xDDE1EA, 0x8A5A00, true};
  return {0x0B0F19, 0xE6EAF2, 0x9AA6BC, 0x232D44, 0xF5C451, false};
}

std::string stroke_of(const ChartLine& line, const Palette& palette) {
  return fmt::format(R"(stroke="#{:06x}" stroke-width="{}" fill="none")", palette.shade(line.colour),
                     line.weight);
}

std::string marker_of(const ChartLine& line, const Palette& palette, double x, double y,
                      std::string_view note) {
  if (line.marker == Marker::none) return "";
  const std::uint32_t colour = palette.shade(line.colour);
  return fmt::format(
      R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}" stroke="#{:06x}" fill="#{:06x}"><title>{}</title></circle>)", x,
      y, line.weight == 0 && !line.label.empty() ? 5.5 : 3.5, colour,
      line.marker == Marker::filled ? colour : palette.background, escape_html(note));
}

// 36 wide and 12 high.
std::string legend_sample(const ChartLine& line, const Palette& palette) {
  return fmt::format(R"(<path d="M0 6H36" {}/>{})", stroke_of(line, palette),
                     marker_of(line, palette, 18, 6, ""));
}

std::string text_at(double x, double y, std::string_view words, std::uint32_t colour, double size,
                    std::string_view anchor = "start") {
  return fmt::format(
      "<text x=\"{:.1f}\" y=\"{:.1f}\" fill=\"#{:06x}\" font-size=\"{}\" text-anchor=\"{}\">{}</text>\n", x, y,
      colour, size, anchor, escape_html(words));
}

// The viewer chooses the font, so this errs on the wide side.
double text_width(std::string_view words, double size) {
  return 0.58 * size * static_cast<double>(words.size());
}

class Drawing {
 public:
  Drawing(const Chart& chart, const Palette& palette, ChartSize size = {})
      : chart_(&chart), palette_(palette), right_(size.width - 12), bottom_(size.height - 52) {}

  [[nodiscard]] std::string svg() const {
    std::string svg = fmt::format(R"(<g fill="#{:06x}" font-size="14">{}</g>)", palette_.muted, axes());
    // An inner <svg> clips its contents.
    svg += fmt::format(R"(<svg x="{0}" y="{1}" width="{2}" height="{3}" viewBox="{0} {1} {2} {3}">)", left, top,
                       right_ - left, bottom_ - top);
    for (const ChartLine& one : chart_->lines) svg += line(one);
    for (const ChartNote& one : chart_->notes) svg += note(one);
    return svg + "</svg>";
  }

 private:
  [[nodiscard]] std::string axes() const {
    std::string svg;
    for (const double tick : chart_->x.decades()) {
      svg += fmt::format(
          R"(<path stroke="#{5:06x}" d="M{0:.1f} {1}V{2}"/><text x="{0:.1f}" y="{3}" text-anchor="middle">{4}</text>)",
          x(tick), top, bottom_, bottom_ + 20, chart_->x.label(tick), palette_.grid);
    }
    for (const double tick : chart_->y.decades()) {
      svg += fmt::format(
          R"(<path stroke="#{5:06x}" d="M{1} {0:.1f}H{2}"/><text x="{3}" y="{0:.1f}" dy="5" text-anchor="end">{4}</text>)",
          y(tick), left, right_, left - 8, chart_->y.label(tick), palette_.grid);
    }
    return svg +
           fmt::format(
               R"svg(<text x="{}" y="{}" text-anchor="middle">{}</text><text transform="translate(14 {}) rotate(-90)" text-anchor="middle">{}</text>)svg",
               (left + right_) / 2, bottom_ + 44, escape_html(chart_->x.title), (top + bottom_) / 2,
               escape_html(chart_->y.title));
  }

  [[nodiscard]] std::string line(const ChartLine& line) const {
    std::string path;
    std::string marks;
    for (const ChartPoint& point : line.points) {
      path += fmt::format("{:.1f},{:.1f} ", x(point.x), y(point.y));
      if (point.low > 0)
        marks += fmt::format(R"(<path d="M{:.1f} {:.1f}V{:.1f}" stroke="#{:06x}"/>)", x(point.x), y(point.low),
                             y(point.high), palette_.shade(line.colour));
      marks += marker_of(line, palette_, x(point.x), y(point.y), point.note);
      if (point.flagged)
        marks +=
            fmt::format(R"(<path class="flag" stroke="#{:06x}" d="M{:.1f} {:.1f}m-6-6l12 12m0-12l-12 12"/>)",
                        palette_.text, x(point.x), y(point.y));
    }
    return fmt::format("<g opacity=\"{}\"><polyline points=\"{}\" {}/>{}</g>\n", line.opacity, path,
                       stroke_of(line, palette_), marks);
  }

  [[nodiscard]] std::string note(const ChartNote& note) const {
    return text_at(x(note.x) + (note.leftwards ? -6 : 6), y(note.y) + (note.upwards ? -7 : 17), note.text,
                   palette_.text, 14, note.leftwards ? "end" : "start");
  }

  [[nodiscard]] double x(double value) const { return place(chart_->x, value, left, right_); }
  [[nodiscard]] double y(double value) const { return place(chart_->y, value, bottom_, top); }

  const Chart* chart_;
  Palette palette_;
  double right_;
  double bottom_;
};

constexpr double bar_pitch = 30;

double height_of(const BarChart& chart) {
  return bar_pitch * static_cast<double>(chart.rows.size()) + 4;
}

std::string bars_svg(const BarChart& chart, const Palette& palette, double full_width) {
  constexpr double size = 16;
  double start = 0;
  double values = 0;
  for (const BarRow& row : chart.rows) {
    start = std::max(start, text_width(row.label, size));
    values = std::max(values, text_width(row.value, size));
  }
  start = std::min(start, full_width / 2) + 14;
  const double scale = (full_width - start - std::min(values, full_width / 4) - 16) / chart.end();
  std::string svg;
  double y = 4;
  for (const BarRow& row : chart.rows) {
    double end = start;
    for (const BarSpan& span : row.spans) {
      const double length = std::max((span.to - span.from) * scale, span.to > 0 ? 1.5 : 0);
      svg += fmt::format(R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="22" fill="#{:06x}"/>)",
                         start + span.from * scale, y, length, palette.shade(span.colour));
      end = start + span.to * scale;
    }
    svg += text_at(start - 10, y + 17, row.label, palette.text, size, "end") +
           text_at(end + 8, y + 17, row.value, palette.text, size);
    y += bar_pitch;
  }
  return svg;
}

// Lays out a standalone image from the top down.
class Sheet {
 public:
  explicit Sheet(Theme theme) : palette_(palette_of(theme)) {}

  void add(const ChartSheet& sheet) {
    paragraph(sheet.title, palette_.text, 22);
    for (const ChartPanel& panel : sheet.panels) {
      y_ += 8;
      paragraph(panel.heading, palette_.muted, 15);
      for (const std::string& warning : panel.warnings) paragraph(warning, palette_.caution, 15);
      y_ += 10;
      std::visit([&](const auto& chart) { draw(chart); }, panel.chart);
    }
    paragraph(sheet.caption, palette_.muted, 14);
  }

  [[nodiscard]] std::string svg(std::string_view title) const {
    return fmt::format(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1:.0f}\" viewBox=\"0 0 {0} "
        "{1:.0f}\" "
        "font-family=\"Helvetica, Arial, sans-serif\" role=\"img\">\n<title>{2}</title>\n"
        "<rect width=\"{0}\" height=\"{1:.0f}\" fill=\"#{3:06x}\"/>\n{4}</svg>\n",
        width + 2 * margin, y_ + margin, escape_html(title), palette_.background, body_);
  }

 private:
  static constexpr double margin = 16;

  void put(double x, const std::string& svg) {
    body_ += fmt::format("<g transform=\"translate({:.1f} {:.1f})\">{}</g>\n", margin + x, y_, svg);
  }

  void paragraph(std::string_view words, std::uint32_t colour, double size) {
    std::istringstream lines(
        wrap(words, [&](std::string_view line) { return text_width(line, size) <= width; }));
    for (std::string line; std::getline(lines, line);) {
      y_ += 1.35 * size;
      body_ += text_at(margin, y_, line, colour, size);
    }
  }

  void legend(const std::vector<ChartLine>& lines) {
    double x = 0;
    y_ += 8;
    for (const ChartLine& line : lines) {
      if (line.label.empty()) continue;
      const double needed = 44 + text_width(line.label, 15);
      if (x > 0 && x + needed > width) {
        x = 0;
        y_ += 24;
      }
      put(x, fmt::format("<g opacity=\"{}\">{}</g>{}", line.opacity, legend_sample(line, palette_),
                         text_at(44, 11, line.label, palette_.text, 15)));
      x += needed + 16;
    }
    y_ += 18;
  }

  void draw(const Chart& chart) {
    put(0, Drawing(chart, palette_).svg());
    y_ += height;
    legend(chart.lines);
  }

  void draw(const BarChart& chart) {
    put(0, bars_svg(chart, palette_, width));
    y_ += height_of(chart);
    legend(chart.legend);
    paragraph(chart.caption, palette_.muted, 14);
  }

  Palette palette_;
  std::string body_;
  double y_ = 8;
};

}  // namespace

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    escaped += std::string_view("&<>\"'").find(c) == std::string_view::npos
                   ? std::string(1, c)
                   : fmt::format("&#{};", static_cast<int>(c));
  }
  return escaped;
}

std::string chart_to_html(const Chart& chart, std::string_view description, Theme theme, ChartSize size) {
  const Palette palette = palette_of(theme);
  std::string html = fmt::format(
      "<svg class=\"chart\" viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"{}\">{}</svg>\n<ul "
      "class=\"legend\">",
      size.width, size.height, escape_html(description), Drawing(chart, palette, size).svg());
  for (const ChartLine& line : chart.lines) {
    if (line.label.empty()) continue;
    html += fmt::format(R"(<li><svg width="36" height="12" opacity="{}">{}</svg> {}</li>)", line.opacity,
                        legend_sample(line, palette), escape_html(line.label));
  }
  return html + "</ul>\n";
}

std::string bars_to_html(const BarChart& chart, std::string_view description, Theme theme) {
  return fmt::format("<svg class=\"bars\" viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"{}\">{}</svg>\n",
                     width / 2, height_of(chart), escape_html(description),
                     bars_svg(chart, palette_of(theme), width / 2));
}

std::string sheet_to_svg(const ChartSheet& sheet, Theme theme) {
  Sheet layout(theme);
  layout.add(sheet);
  return layout.svg(sheet.title);
}

}  // namespace motes
