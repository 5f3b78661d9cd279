#include "app/lab/sweep_result.hpp"

#include <algorithm>

#include "app/lab/sampler.hpp"

namespace motes {
namespace {

// Keeps a few samples, evenly spaced in time.
std::vector<double> thinned(const std::vector<double>& samples) {
  const std::size_t count = std::min(samples.size(), Sampler::min_samples);
  std::vector<double> kept(count);
  for (std::size_t k = 0; k < count; ++k) kept[k] = samples[(2 * k + 1) * samples.size() / (2 * count)];
  return kept;
}

}  // namespace

Timings Timings::of(std::vector<double> samples) {
  Timings timings{summarise(samples), {}, median_uncertainty(samples)};
  timings.samples = std::move(samples);
  return timings;
}

std::string SweepPoint::caveat() const {
  return std::string(noisy() ? ", noisy" : "") + (busy ? ", machine busy" : "");
}

const Timings& SweepPoint::kernel() const {
  const auto found = stages.find(Stage::kernel);
  return found != stages.end() && found->second.summary.median > 0 ? found->second : step;
}

void SweepPoint::add_round(const SweepPoint& again) {
  // Every round contributes equally many samples, so that a long one does not outweigh the others.
  const auto pooled = [&](const Timings& so_far, const Timings& more) {
    std::vector<double> samples = round_ms.empty() ? thinned(so_far.samples) : so_far.samples;
    std::ranges::copy(thinned(more.samples), std::back_inserter(samples));
    return Timings::of(std::move(samples));
  };
  for (auto& [stage, timings] : stages) {
    if (again.stages.contains(stage)) timings = pooled(timings, again.stages.at(stage));
  }
  const double first_ms = std::exchange(step, pooled(step, again.step)).summary.median;
  if (round_ms.empty()) round_ms.push_back(first_ms);
  round_ms.push_back(again.step.summary.median);
  step.uncertainty = std::max(step.uncertainty, median_uncertainty(round_ms));
}

MachineRecord MachineRecord::of(const Machine& machine, std::vector<ExecutionConfig> used) {
  MachineRecord record{machine.cpu, machine.threads, machine.simd, "", "", {}, machine.browser};
  std::ranges::stable_sort(used, {}, &ExecutionConfig::backend);
  used.push_back(machine.on(machine.gpus().backend, {}));
  for (const ExecutionConfig& execution : used) {
    const DeviceInfo* const device = machine.device_of(execution);
    if (device == nullptr || (&execution == &used.back() && !record.gpu.empty())) continue;
    if (!device->software && record.gpu.empty()) {
      record.gpu = device->name;
      record.driver = machine.devices_of(execution.backend).driver;
    }
    if (!device->adapter_api.empty() && !record.adapter)
      record.adapter = {device->name, device->adapter_api, device->software, device->has_timestamps};
  }
  return record;
}

std::string MachineRecord::name() const {
  std::string text = cpu.empty() ? "an unnamed CPU" : cpu;
  if (threads > 0) text += " (" + std::to_string(threads) + (threads == 1 ? " thread)" : " threads)");
  if (adapter && adapter->software) text += ", and the software adapter " + adapter->name;
  if (!browser.empty()) text += ", in " + browser;
  return gpu.empty() ? text : gpu + " with " + text;
}

std::vector<Case> SweepResult::measured_cases() const {
  std::vector<Case> cases;
  for (const SweepPoint& point : points) {
    if (std::ranges::find(cases, point.of) == cases.end()) cases.push_back(point.of);
  }
  return cases;
}

std::vector<const SweepPoint*> SweepResult::points_of(const Case& of) const {
  std::vector<const SweepPoint*> found;
  for (const SweepPoint& point : points) {
    if (point.of == of) found.push_back(&point);
  }
  std::ranges::stable_sort(found, {}, &SweepPoint::count);
  return found;
}

const SweepPoint* SweepResult::find(const Case& of, std::int64_t count) const {
  const auto found = std::ranges::find_if(
      points, [&](const SweepPoint& point) { return point.count == count && point.of == of; });
  return found == points.end() ? nullptr : &*found;
}

Curve SweepResult::curve(const Case& of) const {
  Curve result{of.execution, {}};
  for (const SweepPoint* point : points_of(of)) {
    result.points.push_back(
        {static_cast<double>(point->count), point->kernel().summary.median, point->step.summary.median});
  }
  return result;
}

bool SweepResult::too_noisy() const {
  const auto very_noisy = [](const SweepPoint& point) {
    return point.step.uncertainty > 2 * noisy_uncertainty;
  };
  return 2 * std::ranges::count_if(points, very_noisy) > std::ssize(points);
}

Curve SweepResult::reliable_curve(const Case& of, Measure measure) const {
  Curve result{of.execution, {}};
  if (too_noisy()) return result;
  for (const SweepPoint* point : points_of(of)) {
    const Estimate ms = (measure == &CurvePoint::kernel_ms ? point->kernel() : point->step).estimate();
    if (point->busy || !ms.usable()) continue;
    result.points.push_back({static_cast<double>(point->count), point->kernel().summary.median,
                             point->step.summary.median, ms.uncertainty});
  }
  return result;
}

std::string LabelledSweep::title() const {
  if (origin == Origin::this_run) return result.machine.name();
  return "Recorded on " + result.machine.name() +
         (origin == Origin::file ? ", from " + file + (result.name.empty() ? "" : " by " + result.name)
                                 : ", shipped with Motes");
}

}  // namespace motes
