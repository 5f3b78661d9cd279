#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/resolve.hpp"
#include "app/cli/results.hpp"
#include "sim/core/error.hpp"
#include "sim/io/file.hpp"
#include "sim/io/table.hpp"

namespace motes::cli {
namespace {

void save(const Simulation& simulation, AtomicFile& file) {
  const Scene& scene = *simulation.setup().scene;
  file.write(table_header);
  if (simulation.time() == 0 && scene.has_fixed_count()) {
    file.write(format_rows(0, scene.bodies, scene.ids));  // as loaded, whatever the precision
  } else {
    simulation.for_bodies([&](std::int64_t first, std::span<const Body> bodies) {
      file.write(format_rows(first, bodies, scene.ids));
    });
  }
  file.commit();
}

}  // namespace

void run(const Options& options) {
  Results results;
  results.machine = survey_machine(options.disabled, may_use_gpu(options));
  Setup setup = resolve_setup(options, results.machine);
  // The same on every machine, so that runs can be compared.
  if (setup.count == 0) setup.count = static_cast<std::int64_t>(setup.model().count_per_core);
  MemoryBudget::measure(Simulation::bytes_per_particle(setup), {}, setup.path.device).require(setup.count);
  if (options.check_forces && !has_accuracy(setup.model()))
    throw InputError("--check-forces is for nbody and tree, not " + std::string(setup.model().name));
  std::optional<AtomicFile> file;
  if (options.save) file.emplace(*options.save);

  TraceOutput trace(options);

  Simulation simulation(setup);
  results.start = diagnose(simulation);
  if (options.steps > 0) {
    simulation.warm_up(100);
    simulation.prime();
    simulation.timeline().take();
    ProgressLine progress;
    const double until_ms = now_ms() + 1000 * options.seconds.value_or(HUGE_VAL);
    for (std::int64_t k = 1; k <= options.steps && now_ms() < until_ms; ++k) {
      const TimedStep step = timed_step(simulation, nullptr).value();
      results.step_ms.push_back(step.ms());
      results.samples.add(account_of(step));
      if (trace.get() != nullptr) trace.get()->add(step.spans);
      progress.update("step", k, options.steps);
    }
  }
  trace.save();
  results.memory = simulation.memory();
  results.conclude(simulation);
  if (options.check_forces) results.accuracy = AccuracyCheck().measure(simulation);
  if (file) save(simulation, *file);
  print(options.json ? to_json(results) : to_text(results));
}

}  // namespace motes::cli
