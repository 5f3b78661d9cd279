#include <CLI/CLI.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/resolve.hpp"
#include "app/cli/sweep_output.hpp"
#include "app/lab/findings.hpp"
#include "app/lab/sweep_file.hpp"
#include "sim/base/text.hpp"

namespace motes::cli {
namespace {

struct ReportOptions {
  std::vector<std::string> sweep_files;
  std::optional<std::string> output;
  std::optional<std::string> csv;
  bool recording = false;
};

void declare_report(CLI::App& command, ReportOptions& options) {
  command.add_option("FILES", options.sweep_files, "Sweeps' JSON files, from any machines")->type_name("");
  add_text(command, "-o,--output", "OUT.html", "The page", options.output);
  add_text(command, "--csv", "OUT.csv", "All their points as one table", options.csv);
  add_recording_flag(command, options.recording);
}

void report(const ReportOptions& options) {
  if (!options.output && !options.csv)
    throw InputError("report needs a name for the page, such as -o report.html");
  if (options.sweep_files.empty() && !options.recording)
    throw InputError("report needs a sweep's file, or --recording");
  std::vector<LabelledSweep> sweeps;
  for (const std::string& file : options.sweep_files) {
    require_distinct({file, options.output, options.csv});
    sweeps.push_back(load_sweep(file));
  }
  SweepOutput output(options.csv, options.output, options.recording);
  for (const LabelledSweep& sweep : sweeps) {
    for (const Warning& warning : sweep_warnings(sweep.result)) remark(quote(sweep.file) + ": " + warning.text);
  }
  output.write(std::move(sweeps));
}

}  // namespace

Command report_command() {
  return make_command("report", "Make one HTML page from saved sweeps", declare_report, report);
}

}  // namespace motes::cli
