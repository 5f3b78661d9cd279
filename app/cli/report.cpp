#include "app/cli/report.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <set>

#include "app/cli/classroom_commands.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/resolve.hpp"
#include "app/cli/sweep_output.hpp"
#include "app/lab/findings.hpp"
#include "app/lab/report.hpp"
#include "app/lab/sweep_file.hpp"
#include "sim/base/text.hpp"

namespace motes::cli {
namespace {

void declare_report(CLI::App& command, ReportOptions& options) {
  command
      .add_option(
          "FILES", options.files,
          "The JSON files of sweeps, exercise results or a lesson, from any machines, or a folder of them")
      ->type_name("");
  add_text(command, "-o,--output", "OUT",
           "OUT.html for a page, OUT.svg for one chart, OUT.cu or OUT.cpp for an exercise result's source",
           options.output);
  add_text(command, "--csv", "OUT.csv", "A table: a row per name for a class, or else every point",
           options.csv);
  add_text(command, "--chart", "NAME",
           "For OUT.svg: scaling or roofline; ladder; a lesson's 1, 2 ... (default: the first)", options.chart);
  add(command, "--theme", "NAME", "dark (default) or light",
      [&](Text text) { options.theme = static_cast<Theme>(find_name("theme", text, theme_names)); });
  CLI::Option* const as_class = command.add_flag(
      "--class", options.as_class,
      fmt::format("Summarise by name (default for exercises, and for over {} files)", max_sweeps_in_full));
  command.add_flag("--full", options.in_full, "Show every sweep in full, however many there are")
      ->excludes(as_class);
  add_recording_flag(command, options.recording);
}

void report_only_sweeps(const ReportOptions& options) {
  if (options.for_source()) throw InputError(needs_classroom("an exercise's source"));
  if (options.as_class) throw InputError(needs_classroom("--class"));
  if (options.files.size() > max_sweeps_in_full && !options.in_full)
    throw InputError(needs_classroom("a summary of so many files") + ", or add --full");
  std::vector<LabelledSweep> sweeps;
  const std::vector<std::string> skipped = read_report_files(options, [&](Text path, Text text) {
    const Json json = parse_result_json(text);
    if (json.contains("exercise") || json.contains("lesson"))
      throw InputError(needs_classroom("the result of an exercise or a lesson"));
    sweeps.push_back(label_for_report(sweep_from_json(json), path));
  });
  write_sweeps(options, std::move(sweeps), skipped);
}

// A folder stands for the JSON files anywhere under it, and is taken to be a class's.
ReportOptions with_folders_listed(ReportOptions options) {
  namespace fs = std::filesystem;
  for (const std::string& path : std::exchange(options.files, {})) {
    if (std::error_code absent; !fs::is_directory(path, absent)) {
      options.files.push_back(path);
      continue;
    }
    std::set<std::string> found;
    for (const fs::directory_entry& entry :
         fs::recursive_directory_iterator(path, fs::directory_options::skip_permission_denied)) {
      // macOS adds hidden files of the same names to an archive.
      const std::string name = lower_case(entry.path().filename().string());
      if (entry.is_regular_file() && name.ends_with(".json") && !name.starts_with('.'))
        found.insert(entry.path().string());
    }
    if (found.empty()) throw InputError("there is no .json file under " + quote(path));
    options.files.insert(options.files.end(), found.begin(), found.end());
    options.as_class = options.as_class || (!options.in_full && options.classroom != nullptr);
  }
  return options;
}

void report(const ReportOptions& given) {
  const ReportOptions options = with_folders_listed(given);
  if (!options.output && !options.csv)
    throw InputError("report needs a name for the page, such as -o report.html");
  if (options.files.empty() && !options.recording)
    throw InputError("report needs a sweep's file, or --recording");
  if (options.chart && !options.for_chart()) throw InputError("--chart chooses the chart for -o OUT.svg");
  if (options.csv && (options.for_chart() || options.for_source()))
    throw InputError("--csv goes with -o OUT.html, or alone");

  OutputNames names({options.files.begin(), options.files.end()});
  names.reserve("the report", options.output);
  names.reserve("the table", options.csv);

  options.classroom != nullptr ? options.classroom->report(options) : report_only_sweeps(options);
}

}  // namespace

bool ReportOptions::for_chart() const {
  return lower_case(std::filesystem::path(output.value_or("")).extension().string()) == ".svg";
}

bool ReportOptions::for_source() const {
  return is_kernel_file(output.value_or(""));
}

std::vector<std::string> read_report_files(const ReportOptions& options,
                                           const std::function<void(Text path, Text text)>& parse) {
  std::vector<std::string> skipped;
  for (const std::string& path : options.files) {
    std::string subject;  // read_file's own errors name the file
    try {
      const std::string text = read_file(path);
      subject = quote(path) + ": ";
      parse(path, text);
    } catch (const InputError& error) {
      skipped.push_back(subject.empty() ? fmt::format("a file: {}", error.what()) : subject + error.what());
      // Among a few files, one that cannot be opened is probably mistyped.
      const bool mistyped = subject.empty() && options.files.size() <= max_sweeps_in_full;
      if (options.files.size() == 1 || mistyped) throw InputError(subject + error.what());
      remark(Warning{"skipped", "skipped " + skipped.back()});
    }
  }
  if (!skipped.empty() && skipped.size() == options.files.size())
    throw InputError("none of the files can be read");
  return skipped;
}

LabelledSweep label_for_report(const SweepResult& sweep, const std::filesystem::path& path) {
  LabelledSweep labelled{sweep, LabelledSweep::Origin::file, path.filename().string()};
  for (const Warning& warning : sweep_warnings(sweep)) remark(quote(labelled.file) + ": " + warning.text);
  return labelled;
}

void write_chart(const ReportOptions& options, const std::vector<ChartSheet>& sheets) {
  if (sheets.empty())
    throw InputError(
        "there is no chart, because nothing was timed. An exercise is timed only if it passes, and a .cu file "
        "only on a GPU");
  const auto chosen = std::ranges::find(sheets, options.chart.value_or(sheets[0].name), &ChartSheet::name);
  if (chosen == sheets.end()) {
    std::string valid;
    for (const ChartSheet& sheet : sheets) valid += fmt::format("\n  {:<16}{}", sheet.name, sheet.title);
    throw InputError(
        fmt::format("there is no chart {}; the valid ones are:{}", quote(options.chart.value_or("")), valid));
  }
  write_file(options.output.value(), sheet_to_svg(*chosen, options.theme));
}

void write_sweeps(const ReportOptions& options, std::vector<LabelledSweep> sweeps,
                  std::span<const std::string> skipped) {
  if (!options.for_chart()) {
    SweepOutput(options.csv, options.output, options.recording)
        .write(std::move(sweeps), options.theme, skipped);
    return;
  }
  if (options.recording) add_recordings(sweeps);
  write_chart(options, sheets_of(sweeps));
}

Command report_command(const ClassroomCommands* classroom) {
  ReportOptions defaults;
  defaults.classroom = classroom;
  return make_command("report", "Make a page, a class's table or a chart from saved results", declare_report,
                      report, defaults);
}

}  // namespace motes::cli
