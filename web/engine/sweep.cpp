// The desktop's sweep, of the scene that is running.
#include "app/lab/sweep.hpp"

#include "app/lab/charts.hpp"
#include "app/lab/findings.hpp"
#include "app/lab/sweep_file.hpp"
#include "web/engine/activity.hpp"

namespace motes::web {
namespace {

class SweepActivity final : public Activity {
 public:
  explicit SweepActivity(double seconds) : seconds_(seconds) {}

  bool advance(const ActivityContext& context) override {
    if (!sweep_) start(context.runner);
    constexpr double slice_ms = 150;
    const double until_ms = now_ms() + slice_ms;
    bool changed = false;
    while (!sweep_->result().complete && now_ms() < until_ms)
      changed = sweep_->advance(until_ms - now_ms()) || changed;
    const SweepResult& result = sweep_->result();
    post("progress", {{"fraction", sweep_->progress()}, {"text", sweep_->activity()}});
    if (changed && !result.points.empty()) report(result);
    return !result.complete;
  }

  bool on_throttled() override {
    if (sweep_) sweep_->restart_point();
    return true;
  }

 private:
  void start(const SimulationRunner& runner) {
    const Capabilities& capabilities = runner.capabilities();
    SimulationConfig base = runner.requested();
    base.execution.threads = capabilities.machine.threads;
    SweepRequest request{
        .backends = {Backend::cpu_scalar, Backend::cpu}, .transfers = {Transfer::interop}, .seconds = seconds_};
    if (capabilities.machine.has(Backend::webgpu)) request.backends.push_back(Backend::webgpu);
    if (base.execution.transfer == Transfer::round_trip) request.transfers.push_back(Transfer::round_trip);
    sweep_.emplace(capabilities,
                   begin_sweep(plan_sweep(request, base, capabilities.machine, true), capabilities));
  }

  static void report(const SweepResult& result) {
    const LabelledSweep labelled{result, LabelledSweep::Origin::this_run, ""};
    const std::array sweeps{&labelled};
    Json message{
        {"machine", result.machine.name()},
        {"chart", chart_to_html(scaling_charts(sweeps).front(), "Step time against the number of particles",
                                Theme::dark, panel_chart_size)},
        {"caption", scaling_caption},
        {"findings", Json::array()},
        {"file", result.complete ? Json(sweep_to_json(result)) : Json()}};
    for (const Finding& finding : result.complete ? find_all(result) : std::vector<Finding>())
      message["findings"].push_back(
          {{"kind", finding.kind}, {"heading", heading_of(finding)}, {"text", finding.text}});
    post("sweep", message);
  }

  double seconds_;
  std::optional<Sweep> sweep_;
};

}  // namespace

std::unique_ptr<Activity> make_sweep(const Json& command) {
  return std::make_unique<SweepActivity>(command.at("seconds").get<double>());
}

}  // namespace motes::web
