#include "app/cli/run.hpp"

#include <CLI/CLI.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/option_values.hpp"
#include "app/cli/resolve.hpp"
#include "app/cli/results.hpp"
#include "app/cli/save_output.hpp"
#include "sim/base/error.hpp"

namespace motes::cli {
namespace {

void declare_run(CLI::App& command, RunOptions& options) {
  add_simulation_options(command, options);
  add(command, "--steps", "K", "How many steps (default: 100)",
      [&](Text text) { options.steps = text == "0" ? 0 : parse_count(text); });
  add_text(command, "--save", "OUT",
           "Save at the end: .csv, .ply, .vtk, .vtu, .tipsy, a .motes snapshot or a .toml scene", options.save);
  add(command, "--every", "K", "Save every K steps instead, as a series that ParaView plays",
      [&](Text text) { options.every = parse_count(text); });
  command.add_flag("--check-forces", options.check_forces,
                   "For gravity: measure the force error at the end, and the energy drift");
  command.add_flag("--json", options.json, "Print the results as JSON");
}

}  // namespace

void run(const RunOptions& options) {
  Results results;
  results.machine = detect_machine_for(options, may_use_gpu(options));
  SimulationConfig config = resolve_config(options, results.machine);
  // The same on every machine, so that runs can be compared.
  if (config.count == 0) config.count = static_cast<std::int64_t>(config.model().count_per_core);
  Simulation::require_memory(config);
  if (options.check_forces && !supports_accuracy_check(config.model()))
    throw InputError("--check-forces is for nbody and tree, not " + std::string(config.model().name));
  SaveOutput output(options, config);
  TraceOutput trace(options, options.save);

  Simulation simulation(config);
  results.start = diagnose(simulation);
  output.at_step(0, simulation);
  if (options.steps > 0) {
    simulation.warm_up(100);
    simulation.prime();
    simulation.timeline().take();
    ProgressLine progress;
    const double until_ms = now_ms() + 1000 * options.seconds.value_or(HUGE_VAL);
    for (std::int64_t k = 1; k <= options.steps && now_ms() < until_ms; ++k) {
      const TimedStep step = timed_step(simulation, nullptr).value();
      results.step_ms.push_back(step.ms());
      results.samples.add(breakdown_of(step));
      if (trace.get() != nullptr) trace.get()->add(step.spans);
      output.at_step(k, simulation);
      progress.update("step", k, options.steps);
    }
  }
  trace.save();
  results.memory = simulation.memory();
  results.conclude(simulation);
  if (options.check_forces) results.accuracy = AccuracyCheck().measure(simulation);
  output.finish(std::ssize(results.step_ms), simulation);
  print(options.json ? to_json(results) : to_text(results));
}

Command run_command() {
  return make_command("run", "Step a scene and time it, with no window and no OpenGL", declare_run, run);
}

}  // namespace motes::cli
