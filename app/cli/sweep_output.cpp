#include "app/cli/sweep_output.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/cli/console.hpp"
#include "app/lab/findings.hpp"
#include "app/lab/report.hpp"
#include "app/lab/sweep_file.hpp"
#include "sim/base/text.hpp"

namespace motes::cli {

SweepOutput::SweepOutput(const std::optional<std::string>& csv, const std::optional<std::string>& html) {
  if (csv) csv_.emplace(*csv);
  if (html) html_.emplace(*html);
}

void SweepOutput::write(std::vector<LabelledSweep> sweeps, bool recording) {
  if (recording) {
    std::vector<LabelledSweep> shipped = shipped_recordings();
    std::erase_if(shipped, [&](const LabelledSweep& one) {
      return !sweeps.empty() && std::ranges::none_of(sweeps, [&](const LabelledSweep& own) {
        return own.result.plan.scene == one.result.plan.scene;
      });
    });
    if (shipped.empty())
      remark("no recording of this scene ships with Motes; the first scene of each model has one");
    std::ranges::move(shipped, std::back_inserter(sweeps));
  }
  if (csv_) {
    csv_->write(sweeps_to_csv(sweeps));
    csv_->commit();
  }
  if (html_) {
    html_->write(sweeps_to_html(sweeps));
    html_->commit();
  }
}

std::string sweep_to_text(const SweepResult& result) {
  const std::vector<Case> cases = result.measured_cases();
  const auto width = [&](const Case& of) {
    return std::max<std::size_t>(result.plan.label(of).size(), 10) + 2;
  };
  std::string text = fmt::format("{} ({}) on {}\nMedian time of a step; ~ marks a noisy one\n\n{:>13}",
                                 result.plan.scene, result.plan.model, result.machine.name(), "particles");
  for (const Case& of : cases) text += fmt::format("{:>{}}", result.plan.label(of), width(of));
  for (const std::int64_t count : result.plan.counts) {
    text += fmt::format("\n{:>13}", format_count(count));
    for (const Case& of : cases) {
      const SweepPoint* const point = result.find(of, count);
      text += fmt::format(
          "{:>{}}",
          point != nullptr ? (point->noisy() ? "~" : "") + format_ms(point->step.summary.median) : "skipped",
          width(of));
    }
  }
  text += "\n";
  std::string_view heading;
  for (const Finding& finding : find_all(result)) {
    if (heading_of(finding) != std::exchange(heading, heading_of(finding)))
      text += fmt::format("\n{}\n", heading);
    text += fmt::format("  {}\n", finding.text);
  }
  return text;
}

}  // namespace motes::cli
