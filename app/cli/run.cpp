#include "app/cli/run.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cmath>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/interrupt.hpp"
#include "app/cli/option_values.hpp"
#include "app/cli/resolve.hpp"
#include "app/cli/results.hpp"
#include "app/metrics/load_monitor.hpp"
#include "sim/base/error.hpp"
#include "sim/base/platform.hpp"
#include "sim/simulation/fields.hpp"

namespace motes::cli {
namespace {

void declare_run(CLI::App& command, RunOptions& options) {
  add_simulation_options(command, options);
  add(command, "--steps", "K", "How many steps (default: 100)",
      [&](Text text) { options.steps = text == "0" ? 0 : parse_count(text); });
  add(command, "--until", "TIME",
      "In place of --steps: end exactly at this simulated time, in the input's units", [&](Text text) {
        options.until = parse_number(text);
        if (!options.until || !std::isfinite(*options.until) || *options.until < 0)
          throw InputError("expected a time of 0 or more, not " + quote(text));
      });
  add_text(command, "--save", "OUT",
           "Save at the end: .csv, .ply, .vtk, .vtu, .tipsy, .hdf5, a .motes snapshot or a .toml scene",
           options.outputs.save);
  add(command, "--every", "K", "Save every K steps instead, as a series that Motes and ParaView play",
      [&](Text text) { options.outputs.every = parse_count(text); });
  add(command, "--fields", "LIST", "Save these too: " + join(field_names), [&](Text text) {
    for (Text name : split_list(text)) options.outputs.fields.push_back(find_field(name));
  });
  add_text(command, "--log", "OUT.csv", "Write the energies, the momenta and any gauges as the run goes",
           options.outputs.log);
  add(command, "--log-every", "K",
      "Steps between the log's rows (default: 10 or more, so that they take about 5% of the time at most)",
      [&](Text text) { options.outputs.log_every = parse_count(text); });
  command.add_flag("--check-forces", options.check_forces,
                   "For gravity: measure the force error at the end, and the energy drift");
  command.add_flag("--json", options.json, "Print the results as JSON");
}

// A run that continues a series from one of its files keeps the series' physics.
RunOptions with_series_settings(RunOptions options) {
  if (!options.file || !options.outputs.save || !options.outputs.every) return options;
  OpenOptions continued =
      Series::options_to_continue(*options.outputs.save, *options.file, open_options_of(options));
  options.model = continued.model;
  options.settings = std::move(continued.settings);
  return options;
}

// How many steps the run will take. For --until it may be one out, through rounding.
std::int64_t planned_steps(const RunOptions& options, const SimulationConfig& config) {
  if (!options.until) return options.steps.value_or(100);
  if (options.steps) throw InputError("give --steps or --until, not both");
  const double start = start_time_of(config);
  if (*options.until < start)
    throw InputError(
        fmt::format("--until {} is before the saved state's time, which is {}", *options.until, start));
  constexpr double max_steps = 1e9;
  const double steps = std::ceil((*options.until - start) / config.step_length());
  if (steps > max_steps) {
    throw InputError(
        fmt::format("--until {:g} would take {:.2g} steps of {:g}, and the limit is a billion; check the "
                    "units, or raise dt",
                    *options.until, steps, config.step_length()));
  }
  return static_cast<std::int64_t>(steps);
}

// Sub-steps that can go as graphs are queued as a frame's would be. Any other step is waited for by itself.
std::vector<TimedStep> take_batch(const RunOptions& options, Simulation& simulation, std::int64_t most,
                                  double last_step_ms) {
  constexpr double max_steps = 32;
  constexpr double max_ms = 20;
  const auto size = static_cast<int>(std::min({max_ms / last_step_ms, max_steps, static_cast<double>(most)}));
  std::vector<TimedStep> steps;
  if (size > 1 && simulation.can_use_graphs()) {
    timed_steps(simulation, size, nullptr, steps);
  } else {
    steps.push_back(time_step(simulation, [&] {
                      return options.until ? simulation.step_towards(*options.until) : simulation.step();
                    }).value());
  }
  return steps;
}

// Returns false if a signal ended the run early.
bool take_steps(const RunOptions& options, std::int64_t planned, Simulation& simulation, OutputPlan& outputs,
                Trace* trace, Results& results) {
  const ExecutionConfig& execution = simulation.config().execution;
  LoadMonitor load(results.machine.device_of(execution));
  if (trace != nullptr) trace->note_device(results.machine, execution);
  simulation.warm_up(100);
  simulation.prime();
  simulation.timeline().take();
  const double end_ms = now_ms() + 1000 * options.seconds.value_or(HUGE_VAL);
  std::int64_t taken = 0;
  const auto finished = [&] {
    return (options.until ? simulation.time() >= *options.until : taken == planned) || now_ms() >= end_ms;
  };
  double step_ms = HUGE_VAL;
  for (ProgressLine progress; !finished() && !InterruptHandler::interrupted();) {
    // With --until, the last step may be shorter, and the plan one out.
    const std::int64_t most =
        std::min(planned - taken - (options.until ? 2 : 0), outputs.steps_to_output(taken));
    const std::vector<TimedStep> steps = take_batch(options, simulation, most, step_ms);
    step_ms = (steps.back().end_ms - steps.front().begin_ms) / static_cast<double>(steps.size());
    for (const TimedStep& step : steps) {
      results.step_ms.add(step_ms);
      results.samples.add(breakdown_of(step));
      if (trace != nullptr) trace->add(step.spans);
      outputs.after_step(++taken, simulation, step_ms);
    }
    progress.update("step", taken, std::max(taken, planned));
  }
  // Writing a series and waiting for a GPU may leave every thread asleep.
  if (const auto busy = load.check(!execution.on_gpu() && !options.outputs.every && !options.outputs.log);
      busy && taken > 0)
    results.warn(*busy);
  return finished();
}

}  // namespace

void run(const RunOptions& given) {
  const RunOptions options = with_series_settings(given);
  Results results;
  results.machine = detect_machine_for(options, search_for(options, false));
  OpenedFile input;
  SimulationConfig config = resolve_config(options, results.machine, &input);
  if (options.steps != 0) require_not_series(config, "run");
  // The same on every machine, so that runs can be compared.
  if (config.count == 0)
    config.count = resolving_count(config.scene, static_cast<std::int64_t>(config.model().count_per_core));
  Simulation::require_memory(config);
  if (options.check_forces && !supports_accuracy_check(config.model()))
    throw InputError("--check-forces is for fmm, nbody and tree, not " + config.model().name);
  const std::int64_t planned = planned_steps(options, config);
  OutputPlan outputs(options.outputs, input, config, [](const std::string& text) { remark(text); });
  TraceOutput trace(options, outputs.names());
  results.begin(input, config);

  const InterruptHandler handler;
  const platform::IgnoreBrokenPipe reader_may_exit;
  Simulation simulation(config);
  EnergyMonitor energy;
  if (planned > 0 || !options.outputs.save) energy.start(simulation);
  if (options.json) results.start = diagnose(simulation);
  outputs.begin(simulation);
  try {
    if (planned > 0)
      results.interrupted = !take_steps(options, planned, simulation, outputs, trace.get(), results);
    if (!simulation.totals().finite()) throw NotFinite();
  } catch (...) {
    outputs.abandon(results.step_ms.count(), simulation);
    throw;
  }
  outputs.finish(results.step_ms.count(), simulation);
  trace.save();
  results.log = outputs.log_cost();
  results.memory = simulation.memory();
  results.finalize(simulation, energy, results.step_ms.empty() ? std::nullopt : energy.check(simulation));
  if (options.check_forces && !results.interrupted) results.accuracy = AccuracyCheck().measure(simulation);

  // The saved file must be all that its stream holds.
  const std::string text = options.json ? to_json(results) : to_text(results);
  const auto is_printed = [](const std::optional<std::string>& name) {
    return name && is_standard_output(*name);
  };
  is_printed(options.outputs.save) || is_printed(options.outputs.log) ? print_to_stderr(text) : print(text);
  if (results.interrupted) {
    throw std::runtime_error(fmt::format("interrupted after {} steps, at time {:g}{}", results.step_ms.count(),
                                         results.time, options.outputs.save ? "; that state was saved" : ""));
  }
}

Command run_command() {
  return make_command("run", "Step a scene and time it, with no window and no OpenGL", declare_run, run);
}

}  // namespace motes::cli
