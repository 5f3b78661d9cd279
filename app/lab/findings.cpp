#include "app/lab/findings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/lab/fits.hpp"
#include "app/lab/roofline.hpp"
#include "sim/base/text.hpp"

namespace motes {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 13> headings{
    {{"crossover-kernel", "When is the GPU worth it?"},
     {"crossover", "When is the GPU worth it?"},
     {"speed-up", "By how much?"},
     {"varied", "The other axis"},
     {"amdahl", "The other axis"},
     {"60-fps", "At 60 steps a second, before drawing"},
     {"exponent", "Why"},
     {"floor", "Why"},
     {"cache", "Why"},
     {"roofline", "Why"},
     {"drift", "How far to trust it"},
     {"caution", "How far to trust it"},
     {"method", "How far to trust it"}}};

auto entry_of(const Finding& finding) {
  return std::ranges::find(headings, finding.kind, &decltype(headings)::value_type::first);
}

class Finder {
 public:
  explicit Finder(const SweepResult& result) : result_(&result), cases_(result.measured_cases()) {}

  std::vector<Finding> find() {
    for (const Case& of : cases_) {
      if (const auto baseline = baseline_for(*result_, of)) compare(*baseline, of);
      sixty_a_second(of);
      if (first_of_kernel(of)) explain_kernel(of);
      if (!of.varied.empty() && family_of(of).front() == of) compare_values(family_of(of));
    }
    add_cautions(*result_, findings_);
    std::ranges::stable_sort(findings_, {}, entry_of);
    return std::move(findings_);
  }

 private:
  [[nodiscard]] std::string label(const Case& of) const { return result_->plan.label(of); }

  // Transfer modes share one kernel, which needs saying only once.
  [[nodiscard]] bool first_of_kernel(const Case& of) const {
    return *std::ranges::find_if(cases_, [&](const Case& other) {
      return other.execution.backend == of.execution.backend && other.varied == of.varied;
    }) == of;
  }

  [[nodiscard]] std::string kernel_label(const Case& of) const {
    return fmt::format("The {} kernel{}", name_of(of.execution.backend),
                       of.varied.empty() ? "" : fmt::format(" at {}={}", result_->plan.varied_key, of.varied));
  }

  [[nodiscard]] std::string baseline_name(const Case& of) const {
    if (of.execution.backend == Backend::cpu_scalar) return label(of) + " (1 thread, no SIMD)";
    return fmt::format("{} ({} thread{}, {})", label(of), of.execution.threads,
                       of.execution.threads == 1 ? "" : "s",
                       result_->machine.simd.empty() ? "SIMD" : result_->machine.simd);
  }

  // The cases that differ from this one only in the varied value.
  [[nodiscard]] std::vector<Case> family_of(const Case& of) const {
    std::vector<Case> family;
    std::ranges::copy_if(cases_, std::back_inserter(family), [&](const Case& other) {
      return label_of(other.execution) == label_of(of.execution);
    });
    return family;
  }

  [[nodiscard]] std::vector<std::int64_t> shared_counts(const std::vector<Case>& cases) const {
    std::vector<std::int64_t> counts;
    for (const SweepPoint* point : result_->points_of(cases.front())) {
      if (std::ranges::all_of(cases,
                              [&](const Case& of) { return result_->find(of, point->count) != nullptr; }))
        counts.push_back(point->count);
    }
    return counts;
  }

  void compare(const Case& baseline, const Case& of) {
    const std::vector<std::int64_t> counts = shared_counts({baseline, of});
    if (counts.empty()) return;
    if (of.execution.on_gpu()) {
      if (first_of_kernel(of)) cross(baseline, of, counts, &CurvePoint::kernel_ms);
      cross(baseline, of, counts, &CurvePoint::total_ms);
    }
    const SweepPoint& slow = *result_->find(baseline, counts.back());
    const SweepPoint& fast = *result_->find(of, counts.back());
    const double ratio = slow.step.summary.median / fast.step.summary.median;
    findings_.push_back(
        {"speed-up", label(of),
         fmt::format("At {} particles, {} is {} than {} with transfers, and its kernel alone {}.",
                     format_short(static_cast<double>(counts.back())), label(of), format_speed_up(ratio),
                     baseline_name(baseline),
                     format_speed_up(slow.kernel().summary.median / fast.kernel().summary.median)),
         ratio});
  }

  void cross(const Case& baseline, const Case& of, const std::vector<std::int64_t>& counts, Measure measure) {
    const bool kernel = measure == &CurvePoint::kernel_ms;
    Finding& finding =
        findings_.emplace_back(Finding{kernel ? "crossover-kernel" : "crossover", label(of), ""});
    const std::string who = kernel ? kernel_label(of) + ", without transfers," : "With transfers, " + label(of);
    const auto first = static_cast<double>(counts.front());
    const auto last = static_cast<double>(counts.back());
    const auto crossing = [&](double lean) {
      return crossover(result_->curve(baseline, -lean), result_->curve(of, lean), measure);
    };
    finding.value = crossing(0);
    if (finding.value) {
      finding.range = {crossing(-1).value_or(first), crossing(1).value_or(last)};
      finding.text = fmt::format("{} beats {} from about {} particles ({} to {}).", who,
                                 baseline_name(baseline), format_rough(*finding.value),
                                 format_rough(finding.range->first), format_rough(finding.range->second));
      return;
    }
    const bool ahead = result_->curve(of).at(last, measure) < result_->curve(baseline).at(last, measure);
    finding.text = fmt::format("{} has no crossover with {} between {} and {} particles: it is {}.", who,
                               baseline_name(baseline), format_short(first), format_short(last),
                               ahead ? "faster throughout" : "still slower at the end");
  }

  void sixty_a_second(const Case& of) {
    constexpr double frame_ms = 1000.0 / 60;
    const Curve curve = result_->curve(of);
    Finding finding{"60-fps", label(of), "", count_at_time(curve, frame_ms)};
    if (finding.value) {
      finding.text =
          fmt::format("{} carries up to about {} particles.", label(of), format_rough(*finding.value));
    } else if (curve.points.back().total_ms <= frame_ms) {
      finding.text = fmt::format("{} carries more than {} particles, the most measured.", label(of),
                                 format_short(curve.points.back().count));
    } else {
      finding.text = fmt::format("{} carries fewer than {} particles, the fewest measured.", label(of),
                                 format_short(curve.points.front().count));
    }
    findings_.push_back(finding);
  }

  void explain_kernel(const Case& of) {
    const Curve curve = result_->curve(of);
    const std::vector<const SweepPoint*> points = result_->points_of(of);
    const SweepPoint& largest = *points.back();
    if (const auto growth = fit_growth(curve)) {
      findings_.push_back(
          {"exponent", label(of),
           fmt::format("{} grows as N^{:.2f} (\u00b1 {:.2f}) from {} to {} particles.", kernel_label(of),
                       growth->exponent, std::max(growth->error, 0.01), format_short(growth->from_count),
                       format_short(curve.points.back().count)),
           growth->exponent, std::pair{growth->exponent - growth->error, growth->exponent + growth->error}});
    }
    if (const auto floor = find_floor(curve, &CurvePoint::kernel_ms); floor && of.execution.on_gpu()) {
      findings_.push_back(
          {"floor", label(of),
           fmt::format("{} takes about {} \u00b5s at any count up to {}: that is the cost of launching, not of "
                       "particles.",
                       kernel_label(of), format_figure(1000 * floor->ms), format_short(floor->up_to_count)),
           floor->ms});
    }
    if (!of.execution.on_gpu() && points.size() >= 4) cache(of, curve, largest);
    const Roof* const roof = result_->ceilings ? result_->ceilings->roof_of(of.execution.backend) : nullptr;
    if (roof == nullptr) return;
    if (const auto place = place_under(*roof, of.precision, largest.work, largest.kernel().summary.median,
                                       largest.state_bytes)) {
      const bool other_team =
          of.execution.backend == Backend::cpu && of.execution.threads != result_->ceilings->threads;
      findings_.push_back(
          {"roofline", label(of),
           fmt::format("{} at {} particles reaches {}{}.", kernel_label(of),
                       format_short(curve.points.back().count), place->describe(),
                       other_team ? fmt::format(" (the roof of {} threads)", result_->ceilings->threads) : ""),
           place->share});
    }
  }

  void cache(const Case& of, const Curve& curve, const SweepPoint& largest) {
    // Where particles interact, the work is counted: a tree's grows faster than the count, and is no cliff.
    Curve per_work = curve;
    for (CurvePoint& point : per_work.points) {
      const Work& work = result_->find(of, std::llround(point.count))->work;
      if (largest.work.interactions > 0) point.kernel_ms *= point.count / std::max(work.flops, 1.0);
    }
    const auto cliff = find_cliff(per_work);
    if (!cliff) {
      findings_.push_back({"cache", label(of),
                           fmt::format("{} shows no fall out of the cache up to {} particles.",
                                       kernel_label(of), format_short(curve.points.back().count))});
      return;
    }
    const double each = largest.state_bytes / curve.points.back().count;
    findings_.push_back(
        {"cache", label(of),
         fmt::format("{} falls out of its cache between {} and {} particles{}, and then takes {} times as long "
                     "for the same work.",
                     kernel_label(of), format_short(cliff->before_count), format_short(cliff->after_count),
                     each > 0 ? fmt::format(" ({} to {} of data)", format_bytes(each * cliff->before_count),
                                            format_bytes(each * cliff->after_count))
                              : "",
                     format_figure(cliff->slowdown)),
         std::sqrt(cliff->before_count * cliff->after_count),
         std::pair{cliff->before_count, cliff->after_count}});
  }

  void compare_values(const std::vector<Case>& family) {
    const std::vector<std::int64_t> counts = shared_counts(family);
    if (family.size() < 2 || counts.empty()) return;
    const std::string& key = result_->plan.varied_key;
    const bool whole_step = key == "steps-per-transfer";
    std::string list;
    std::vector<double> threads;
    std::vector<double> ms;
    for (const Case& of : family) {
      const SweepPoint& point = *result_->find(of, counts.back());
      threads.push_back(of.execution.threads);
      ms.push_back((whole_step ? point.step : point.kernel()).summary.median);
      list += fmt::format("{}{} at {}", list.empty() ? "" : ", ", format_ms(ms.back()), of.varied);
      if (key == "block-size" && point.occupancy)
        list += fmt::format(" (occupancy {:.0f}%)", 100 * *point.occupancy);
    }
    const std::string subject = label_of(family.front().execution);
    const std::string count = format_short(static_cast<double>(counts.back()));
    findings_.push_back({"varied", subject,
                         fmt::format("By {}, {} of {} at {} particles takes {}.", key,
                                     whole_step ? "a step" : "the kernel", subject, count, list)});
    if (const auto serial = fit_serial_share(threads, ms); serial && key == "threads") {
      findings_.push_back(
          {"amdahl", subject,
           fmt::format("Amdahl's law fits with {:.1f}% of the work serial{}. Shared memory bandwidth and "
                       "shared cores count as serial too.",
                       100 * *serial,
                       *serial > 0.001 ? fmt::format(", so no number of threads would pass {} times one thread",
                                                     format_figure(1 / *serial))
                                       : ""),
           serial});
    }
  }

  const SweepResult* result_;
  std::vector<Case> cases_;
  std::vector<Finding> findings_;
};

}  // namespace

std::string_view heading_of(const Finding& finding) {
  return entry_of(finding)->second;
}

std::optional<Case> baseline_for(const SweepResult& result, const Case& challenger) {
  const std::vector<Case> cases = result.measured_cases();
  for (const Backend backend : {Backend::cpu, Backend::cpu_scalar}) {
    if (backend >= challenger.execution.backend) continue;
    for (const Case& of : cases) {
      if (of.execution.backend == backend && of.varied == challenger.varied &&
          of.precision == challenger.precision)
        return of;
    }
  }
  return std::nullopt;
}

std::vector<Finding> find_all(const SweepResult& result) {
  return Finder(result).find();
}

}  // namespace motes
