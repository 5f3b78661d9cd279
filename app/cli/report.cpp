#include "app/cli/commands.hpp"
#include "app/cli/resolve.hpp"
#include "app/cli/sweep_output.hpp"
#include "app/lab/sweep_file.hpp"

namespace motes::cli {

void report(const Options& options) {
  if (!options.output && !options.csv)
    throw InputError("report needs a name for the page, such as -o report.html");
  if (options.sweep_files.empty() && !options.recording)
    throw InputError("report needs a sweep's file, or --recording");
  std::vector<LabelledSweep> sweeps;
  for (const std::string& file : options.sweep_files) {
    require_distinct({file, options.output, options.csv});
    sweeps.push_back(load_sweep(file));
  }
  SweepOutput(options.csv, options.output).write(std::move(sweeps), options.recording);
}

}  // namespace motes::cli
