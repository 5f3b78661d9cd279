#include <fmt/format.h>

#include <algorithm>

#include "app/lab/findings.hpp"
#include "sim/base/text.hpp"

namespace motes {
namespace {

void add_drift(const SweepResult& result, std::vector<Finding>& findings) {
  for (const SweepPoint& again : result.repeats) {
    const SweepPoint* const first = result.find(again.of, again.count);
    if (first == nullptr) continue;
    const double change = again.step.summary.median / first->step.summary.median - 1;
    const bool drifted = std::abs(change) > 0.1 + again.step.uncertainty + first->step.uncertainty;
    findings.push_back({"drift", result.plan.label(again.of),
                        fmt::format("The first point of {}, measured again at the end, differed by {:+}%: {}.",
                                    result.plan.label(again.of), std::lround(100 * change),
                                    drifted ? "the machine drifted, so close other programs and sweep again"
                                            : "no drift to speak of"),
                        change});
  }
}

void add_clocks(const SweepResult& result, std::vector<Finding>& findings) {
  std::vector<double> mhz;
  std::vector<std::string_view> causes;
  int throttled = 0;
  for (const SweepPoint& point : result.points) {
    if (!point.clocks) continue;
    mhz.push_back(point.clocks->core_mhz);
    const std::string& cause = point.clocks->throttled_by;
    if (cause.empty()) continue;
    ++throttled;
    if (std::ranges::find(causes, cause) == causes.end()) causes.emplace_back(cause);
  }
  if (mhz.empty()) return;
  const auto [low, high] = std::ranges::minmax(mhz);
  findings.push_back(
      {"caution", "",
       fmt::format("The GPU ran at {} MHz, and was {}.",
                   low == high ? fmt::format("{:.0f}", low) : fmt::format("{:.0f} to {:.0f}", low, high),
                   throttled == 0
                       ? "not throttled"
                       : fmt::format("throttled by {} at {} of its points", join(causes), throttled))});
}

void add_skipped(const SweepResult& result, std::vector<Finding>& findings) {
  std::vector<Case> told;
  for (const SkippedPoint& skipped : result.skipped) {
    if (std::ranges::find(told, skipped.of) != told.end()) continue;
    told.push_back(skipped.of);
    const auto count = std::ranges::count(result.skipped, skipped.of, &SkippedPoint::of);
    findings.push_back({"caution", result.plan.label(skipped.of),
                        fmt::format("{} skipped {} point{}, the first at {} particles ({}).",
                                    result.plan.label(skipped.of), count, count == 1 ? "" : "s",
                                    format_short(static_cast<double>(skipped.count)), skipped.reason)});
  }
}

}  // namespace

void add_cautions(const SweepResult& result, std::vector<Finding>& findings) {
  add_drift(result, findings);
  if (!result.complete) findings.push_back({"caution", "", "The sweep is not finished."});
  if (const auto noisy = std::ranges::count_if(result.points, &SweepPoint::noisy); noisy > 0) {
    findings.push_back({"caution", "",
                        fmt::format("Noisy points, whose median is uncertain by over {:.0f}%: {} of {}.",
                                    100 * noisy_uncertainty, noisy, result.points.size())});
  }
  add_clocks(result, findings);
  add_skipped(result, findings);
  findings.push_back(
      {"method", "",
       fmt::format("A time is the median of steps run to completion, each packing its draw records and "
                   "bringing them to {}. "
                   "Drawing is not included, nor is set-up{}.",
                   result.opengl.empty() ? "main memory, there being no OpenGL" : "OpenGL",
                   result.context_ms > 0 ? ": starting CUDA alone took " + format_ms(result.context_ms) : "")});
}

}  // namespace motes
