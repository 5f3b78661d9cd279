#include "app/lab/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/lab/charts.hpp"
#include "app/lab/findings.hpp"
#include "app/lab/svg.hpp"
#include "embedded/report_style.hpp"
#include "sim/base/text.hpp"

namespace motes {
namespace {

using Row = std::vector<std::string>;

// Every piece of text enters the page through here, or through the chart.
std::string element(std::string_view tag, std::string_view text, std::string_view style = "") {
  return fmt::format("<{0}{1}>{2}</{0}>\n", tag, style.empty() ? "" : fmt::format(" class=\"{}\"", style),
                     escape_html(text));
}

std::string facts(const std::vector<std::pair<std::string, std::string>>& rows) {
  std::string html = "<table>";
  for (const auto& [name, value] : rows) {
    if (!value.empty()) html += "<tr>" + element("th", name) + element("td", value) + "</tr>";
  }
  return html + "</table>\n";
}

std::string folded_table(std::string_view title, const Row& header, const std::vector<Row>& rows,
                         std::string_view style) {
  const auto row_of = [](const Row& cells, std::string_view tag) {
    std::string html = "<tr>";
    for (const std::string& cell : cells) html += element(tag, cell);
    return html + "</tr>";
  };
  if (rows.empty()) return "";
  std::string html = fmt::format(R"(<details>{}<div class="scroll"><table class="{}">{})",
                                 element("summary", title), style, row_of(header, "th"));
  for (const Row& row : rows) html += row_of(row, "td");
  return html + "</table></div></details>\n";
}

std::string point_tables(const SweepResult& result) {
  std::vector<Row> times;
  std::vector<Row> set_up;
  for (const Case& of : result.measured_cases()) {
    for (const SweepPoint* point : result.points_of(of)) {
      const Summary& ms = point->step.summary;
      Row& row = times.emplace_back(Row{result.plan.label(of), format_count(point->count), format_ms(ms.median),
                                        format_ms(ms.p05), format_ms(ms.p95)});
      for (const Stage stage : {Stage::kernel, Stage::upload, Stage::download, Stage::interop}) {
        row.push_back(point->stages.contains(stage) ? format_ms(point->stages.at(stage).summary.median) : "");
      }
      row.push_back(std::to_string(point->step.samples.size()) + (point->noisy() ? ", noisy" : ""));
      if (point->first_step_ms == 0) continue;
      set_up.push_back({row[0], row[1], format_ms(point->allocation_ms), format_ms(point->first_step_ms),
                        row[2], point->occupancy ? fmt::format("{:.0f}%", 100 * *point->occupancy) : "",
                        point->clocks
                            ? fmt::format("{:.0f} MHz {}", point->clocks->core_mhz, point->clocks->throttled_by)
                            : ""});
    }
  }
  std::vector<Row> skipped;
  skipped.reserve(result.skipped.size());
  for (const SkippedPoint& point : result.skipped)
    skipped.push_back({result.plan.label(point.of), format_count(point.count), point.reason});
  return folded_table(
             "Every point",
             {"path", "particles", "step", "5%", "95%", "kernel", "upload", "download", "interop", "samples"},
             times, "figures") +
         folded_table("Set-up, which no other figure includes",
                      {"path", "particles", "allocating and filling", "first step", "later steps", "occupancy",
                       "GPU clock"},
                      set_up, "figures") +
         folded_table("Skipped points", {"path", "particles", "reason"}, skipped, "");
}

std::string findings_list(const SweepResult& result) {
  std::string html;
  std::string_view heading;
  for (const Finding& finding : find_all(result)) {
    if (heading_of(finding) != std::exchange(heading, heading_of(finding)))
      html += (html.empty() ? "" : "</ul>") + element("h3", heading) + "<ul>";
    html += element("li", finding.text);
  }
  return html + "</ul>\n";
}

std::string_view style_of(const LabelledSweep& sweep) {
  return sweep.origin == LabelledSweep::Origin::recording ? "recording" : "";
}

std::string subject_of(const SweepPlan& plan) {
  return plan.scene.empty() ? plan.model : fmt::format("{} ({})", plan.scene, plan.model);
}

std::string sweep_section(const LabelledSweep& sweep, const std::string& letter) {
  const SweepResult& result = sweep.result;
  std::string html = element("h2", letter + sweep.title(), style_of(sweep));
  if (!letter.empty())
    html +=
        chart_to_html(scaling_chart(std::array{&sweep}), "Time of a step against particles on this machine");
  html += findings_list(result);
  if (result.ceilings) {
    html += element("h3", "Ceilings and roofline") + facts(list_ceilings(*result.ceilings)) +
            chart_to_html(roofline_chart(result), "Roofline") +
            element("p",
                    "Each dot is a kernel at one count. Hollow dots have data that fits in the cache, and may "
                    "pass the sloping roof.",
                    "quiet");
  }
  const std::vector<std::string_view> settings(result.plan.settings.begin(), result.plan.settings.end());
  return html + element("h3", "What was run") +
         facts({{"Scene", subject_of(result.plan)},
                {"Parameters", join(settings)},
                {"Seed", std::to_string(result.plan.seed)},
                {"CPU", result.machine.cpu},
                {"SIMD", result.machine.simd},
                {"GPU", result.machine.gpu},
                {"Driver", result.machine.driver},
                {"OpenGL", result.opengl},
                {"Motes", result.version},
                {"Build", result.compiler},
                {"Date", result.date}}) +
         point_tables(result);
}

// Only sweeps of one scene and model belong on one plot.
std::string subject_section(const std::vector<const LabelledSweep*>& sweeps) {
  const bool several = sweeps.size() > 1;
  std::string html =
      element("h2", subject_of(sweeps.front()->result.plan) + ": time of a step against particles");
  html += "<ul>";
  for (std::size_t i = 0; i < sweeps.size(); ++i)
    html += element("li", (several ? letter_of(i) + ": " : "") + sweeps[i]->title(), style_of(*sweeps[i]));
  html += "</ul>" + chart_to_html(scaling_chart(sweeps), "Time of a step against particles");
  html += element("p",
                  std::string("Medians with transfers and without drawing. Whiskers run from the 5th to the "
                              "95th percentile, and crosses mark noisy points. ") +
                      (several ? "Crossovers and speed-ups below each come from one machine alone."
                               : "Thin lines are the kernels alone."),
                  "quiet");
  for (std::size_t i = 0; i < sweeps.size(); ++i)
    html += sweep_section(*sweeps[i], several ? letter_of(i) + ": " : "");
  return html;
}

}  // namespace

std::string sweeps_to_html(std::span<const LabelledSweep> sweeps) {
  std::vector<std::vector<const LabelledSweep*>> subjects;
  for (const LabelledSweep& sweep : sweeps) {
    auto same = std::ranges::find_if(subjects, [&](const auto& known) {
      return subject_of(known.front()->result.plan) == subject_of(sweep.result.plan);
    });
    (same == subjects.end() ? subjects.emplace_back() : *same).push_back(&sweep);
  }
  std::string html = fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">"
      "<title>Motes: is the GPU really faster?</title>\n<style>\n{}</style></head>\n<body><main>\n{}",
      embedded::report_style().front().bytes, element("h1", "Is the GPU really faster?"));
  for (const auto& subject : subjects) html += subject_section(subject);
  return html + "</main></body></html>\n";
}

}  // namespace motes
