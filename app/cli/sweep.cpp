#include "app/lab/sweep.hpp"

#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/resolve.hpp"
#include "app/cli/sweep_output.hpp"
#include "app/lab/sweep_file.hpp"
#include "render/offscreen.hpp"
#include "sim/base/text.hpp"

namespace motes::cli {
namespace {

SweepResult start_or_resume(const Options& options, const std::filesystem::path& path,
                            const Capabilities& capabilities, const SimulationConfig& base) {
  const auto plan = [&] {
    return plan_sweep(options.sweep, base, capabilities.machine, !capabilities.no_interop);
  };
  if (!options.resume || !std::filesystem::exists(path)) return begin_sweep(plan(), capabilities);
  SweepResult saved = load_sweep(path).result;
  if (saved.plan.cases.empty()) throw InputError(quote(path.string()) + " holds no plan to go on with");
  if (options.describes_sweep && plan() != saved.plan) {
    throw InputError(quote(path.string()) +
                     " holds a sweep with other options; give --resume and -o alone to go on with it");
  }
  return saved;
}

}  // namespace

void sweep(const Options& options) {
  if (!options.output) throw InputError("sweep needs a name for its results, such as -o sweep.json");
  const std::filesystem::path path = *options.output;
  require_distinct({options.file, options.output, options.csv, options.report, options.trace});
  const AtomicFile writable(path);
  SweepOutput output(options.csv, options.report);
  TraceOutput trace(options);

  const Machine machine = detect_machine_for(options);
  const SimulationConfig base = resolve_config(options, machine);
  std::optional<HeadlessContext> context;
  const Capabilities capabilities = probe_without_window(options, machine, context);
  if (machine.has_gpu() && capabilities.no_interop) remark("no interop: " + capabilities.no_interop->cause);

  Sweep sweep(capabilities, start_or_resume(options, path, capabilities, base), trace.get());
  if (!sweep.result().complete)
    remark(
        fmt::format("sweeping for up to about {:g} s; every point is saved, and --resume goes on after Ctrl-C",
                    sweep.result().plan.seconds));
  for (ProgressLine progress; !sweep.result().complete;) {
    progress.show(fmt::format("{:3.0f}%  {}", 100 * sweep.progress(), sweep.activity()));
    if (sweep.advance(HUGE_VAL)) write_file(path, sweep_to_json(sweep.result()));
  }
  trace.save();
  output.write({{sweep.result(), LabelledSweep::Origin::this_run, path.filename().string()}},
               options.recording);
  print(options.json ? sweep_to_json(sweep.result()) : sweep_to_text(sweep.result()));
}

}  // namespace motes::cli
