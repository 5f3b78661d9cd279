// The CPU against the GPU, or without one, scalar code against SIMD. The sides take turns.
#include "app/application/race_text.hpp"
#include "app/runner/execution_names.hpp"
#include "sim/base/text.hpp"
#include "web/engine/activity.hpp"

namespace motes::web {
namespace {

class RaceActivity final : public Activity {
 public:
  bool advance(const ActivityContext& context) override {
    if (!race_ || config_ != context.runner.requested()) {
      start(context);
      return true;
    }
    const Capabilities& capabilities = context.runner.capabilities();
    race_->advance(context.screen.view.options.colouring, context.runner.paused());
    const std::array pictures{pictures_[0].get(), pictures_[1].get()};
    for (Picture* const picture : pictures) picture->read_first_vertices();
    context.screen.draw(pictures, capabilities.machine.has(Backend::webgpu));
    if (now_ms() - reported_ms_ > 250) report(capabilities);
    return true;
  }

  bool on_throttled() override {
    race_.reset();
    return true;
  }

 private:
  void start(const ActivityContext& context) {
    SimulationRunner& runner = context.runner;
    const Capabilities& capabilities = runner.capabilities();
    const Machine& machine = capabilities.machine;
    race_.reset();
    config_ = runner.requested();
    const bool has_gpu = machine.has(Backend::webgpu) && !why_unsupported([&] {
                           SimulationConfig on_gpu = config_;
                           on_gpu.execution = machine.on(Backend::webgpu, config_.execution);
                           return on_gpu;
                         }());
    const RaceExecutions sides{machine.on(has_gpu ? Backend::cpu : Backend::cpu_scalar, config_.execution),
                               machine.on(has_gpu ? Backend::webgpu : Backend::cpu, config_.execution)};
    // Neither side moves during the other's step, so that must be short.
    const double slowdown = std::pow(20.0, 1 / config_.model().cost_exponent);
    const auto limit = std::llround(round_to_digits(
        slowdown * static_cast<double>(default_count(capabilities, config_.scene, sides[0])), 1));
    if (config_.count > limit) {
      if (config_.scene->has_fixed_count() || config_.resumes())
        throw InputError(fmt::format("the page races at most {} particles of this kind", format_count(limit)));
      config_.count = limit;
      runner.request(config_);
      context.notices.post(
          fmt::format("The race has {} particles, so that the CPU's side can move.", format_count(limit)));
    }
    if (!runner.up_to_date()) {
      runner.apply_requests();
      runner.advance(context.screen.view.request(), {now_ms()});
      if (!runner.up_to_date()) return;
    }
    std::array<SimulationRunner::MakeOutput, 2> make_outputs;
    for (std::size_t side = 0; side < sides.size(); ++side) {
      pictures_.at(side) = std::make_unique<Picture>();
      make_outputs.at(side) = [&, side](const OnGlThread& /*unused*/) {
        // A browser's upload can take far longer than the CPU's step, and would decide the race.
        return pictures_.at(side)->make_output(machine, Upload::with_drawing);
      };
    }
    context.screen.view.show(config_.scene);
    race_ = std::make_unique<Race>(config_, runner.simulation().state(), Race::Options{sides, Timing::recorded},
                                   make_outputs);
    race_->advance(context.screen.view.options.colouring, true);
  }

  void report(const Capabilities& capabilities) {
    reported_ms_ = now_ms();
    const Machine& machine = capabilities.machine;
    const RaceExecutions executions = race_->executions();
    const std::array<LaneStatus, 2> status = race_->status();
    Json sides = Json::array();
    for (std::size_t side = 0; side < status.size(); ++side) {
      sides.push_back({{"name", side_name(machine, executions, side, {})},
                       {"detail", machine.describe(executions.at(side))},
                       {"rate", format_figure(status.at(side).steps_per_second()) + " steps per second"}});
    }
    std::string method = describe_sharing(executions, capabilities, Timing::recorded) +
                         " Drawing is not included, nor is the upload for it.";
    for (const Shortfall& shortfall : race_shortfalls(machine, *race_)) method += " " + shortfall.text;
    post("race", {{"sides", sides},
                  {"result", describe_result(machine, judge_race(status), executions, {})},
                  {"method", method}});
  }

  SimulationConfig config_;
  std::array<std::unique_ptr<Picture>, 2> pictures_;
  std::unique_ptr<Race> race_;
  double reported_ms_ = 0;
};

}  // namespace

std::unique_ptr<Activity> make_race(const Json& /*command*/) {
  return std::make_unique<RaceActivity>();
}

}  // namespace motes::web
