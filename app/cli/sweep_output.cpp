#include "app/cli/sweep_output.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/cli/console.hpp"
#include "app/lab/findings.hpp"
#include "app/lab/report.hpp"
#include "app/lab/sweep_file.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace motes::cli {

namespace {

bool is_inside(const std::filesystem::path& path, const std::filesystem::path& folder) {
  const std::filesystem::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

bool is_extension_of(std::string_view format, std::string_view extension) {
  return extension == "." + lower_case(format) || (format == "HTML" && extension == ".htm");
}

using IsOutputOf = bool (*)(std::string_view text, std::string_view sweep_name);

// Why a name that is stored in `sweep_file` must not be written, if it must not. Links are already resolved.
std::optional<std::string> objection_to(const std::filesystem::path& path, std::string_view format,
                                        const std::filesystem::path& sweep_file, IsOutputOf is_output_of) {
  namespace fs = std::filesystem;
  const std::string extension = lower_case(path.extension().string());
  if (!is_extension_of(format, extension)) return fmt::format("its extension is not .{}", lower_case(format));
  if (!is_inside(path, fs::weakly_canonical(sweep_file.parent_path())) &&
      !is_inside(path, fs::weakly_canonical(fs::current_path()))) {
    return "it is outside both the sweep's folder and the current folder";
  }
  std::error_code absent;
  if (!fs::is_directory(path.parent_path(), absent)) return "its folder does not exist";
  const fs::file_status status = fs::symlink_status(path, absent);
  if (fs::exists(status) &&
      !(fs::is_regular_file(status) && is_output_of(read_file(path), sweep_file.filename().string())))
    return "it exists, and was not made from this sweep";
  return std::nullopt;
}

}  // namespace

void require_extension_for(std::string_view format, const std::string& name) {
  constexpr std::array<std::string_view, 43> other_formats{
      ".csv", ".doc",  ".docx", ".eps",   ".gif", ".gz",   ".h5",  ".hdf5", ".htm",  ".html",    ".jpeg",
      ".jpg", ".json", ".md",   ".motes", ".mp4", ".npy",  ".npz", ".ods",  ".odt",  ".parquet", ".pdf",
      ".ply", ".png",  ".pptx", ".ps",    ".rtf", ".svg",  ".tex", ".tif",  ".tiff", ".tipsy",   ".toml",
      ".tsv", ".vtk",  ".vtu",  ".webp",  ".xls", ".xlsx", ".xml", ".yaml", ".yml",  ".zip"};
  const std::string extension = lower_case(std::filesystem::path(name).extension().string());
  const std::string own = "." + lower_case(format);
  if (extension.empty() || is_extension_of(format, extension)) return;
  if (std::ranges::find(other_formats, extension) != other_formats.end()) {
    throw InputError(
        fmt::format("{} would hold {}, which is not what its extension says; use a name that ends in {}",
                    quote(name), format, own));
  }
  remark(fmt::format("{} is written as {}", quote(name), format));
}

void add_recordings(std::vector<LabelledSweep>& sweeps) {
  std::vector<LabelledSweep> shipped = shipped_recordings();
  std::erase_if(shipped, [&](const LabelledSweep& one) {
    return !sweeps.empty() && std::ranges::none_of(sweeps, [&](const LabelledSweep& own) {
      return own.result.plan.scene == one.result.plan.scene;
    });
  });
  if (shipped.empty())
    remark(
        "Motes has no built-in recording of this scene; `motes report --recording -o all.html` shows the "
        "others");
  std::ranges::move(shipped, std::back_inserter(sweeps));
}

SweepOutput::SweepOutput(const std::optional<std::string>& csv, const std::optional<std::string>& html,
                         bool recording)
    : csv_{csv}, html_{html}, recording_(recording) {
  if (csv) require_extension_for("CSV", *csv);
  if (html) require_extension_for("HTML", *html);
  if (csv) csv_.file.emplace(*csv);
  if (html) html_.file.emplace(*html);
}

void SweepOutput::merge_with(SweepOutputNames& names, const std::filesystem::path& file) {
  namespace fs = std::filesystem;
  const fs::path sweep_file = fs::absolute(file);
  const auto merge = [&](Target& target, std::string& stored, std::string_view format, std::string_view option,
                         IsOutputOf is_output_of) {
    std::error_code unreachable;
    if (target.given) {
      stored =
          fs::proximate(fs::absolute(*target.given), sweep_file.parent_path(), unreachable).generic_string();
    } else if (!stored.empty()) {
      const fs::path path = fs::weakly_canonical(sweep_file.parent_path() / stored, unreachable);
      const auto objection =
          unreachable ? unreachable.message() : objection_to(path, format, sweep_file, is_output_of);
      if (objection) {
        remark(
            fmt::format("{}, which the sweep's file names, is not written because {}; give {} to choose a name",
                        quote(stored), *objection, option));
      } else {
        target.file.emplace(path);
      }
    }
  };
  merge(csv_, names.csv, "CSV", "--csv", is_csv_of);
  merge(html_, names.report, "HTML", "--report", is_report_of);
  recording_ = names.recording = recording_ || names.recording;
}

void SweepOutput::write(std::vector<LabelledSweep> sweeps, Theme theme, std::span<const std::string> skipped) {
  if (recording_) add_recordings(sweeps);
  if (csv_.file) {
    csv_.file->write(sweeps_to_csv(sweeps));
    csv_.file->commit();
  }
  if (html_.file) {
    html_.file->write(sweeps_to_html(sweeps, theme, skipped));
    html_.file->commit();
  }
}

std::string sweep_to_text(const SweepResult& result) {
  const std::vector<Case> cases = result.measured_cases();
  const auto width = [&](const Case& of) {
    return std::max<std::size_t>(result.plan.label(of).size(), 10) + 2;
  };
  std::vector<Finding> findings = find_all(result);
  const auto after_warnings = std::ranges::find_if_not(findings, is_warning);
  std::string text;
  for (const Finding& warning : std::ranges::subrange(findings.begin(), after_warnings))
    text += warning.text + "\n";
  if (!text.empty()) text += "\n";
  findings.erase(findings.begin(), after_warnings);

  text +=
      fmt::format("{} ({}) on {}\nMedian step time; ~ marks a point that is noisy or was disturbed\n\n{:>13}",
                  result.plan.scene, result.plan.model, result.machine.name(), "particles");
  for (const Case& of : cases) text += fmt::format("{:>{}}", result.plan.label(of), width(of));
  for (const std::int64_t count : result.plan.counts) {
    text += fmt::format("\n{:>13}", format_count(count));
    for (const Case& of : cases) {
      const SweepPoint* const point = result.find(of, count);
      text += fmt::format(
          "{:>{}}",
          point != nullptr ? (point->noisy() || point->busy ? "~" : "") + format_ms(point->step.summary.median)
                           : "skipped",
          width(of));
    }
  }
  text += "\n";
  std::string_view heading;
  for (const Finding& finding : findings) {
    if (heading_of(finding) != std::exchange(heading, heading_of(finding)))
      text += fmt::format("\n{}\n", heading);
    text += fmt::format("  {}\n", finding.text);
  }
  return text;
}

}  // namespace motes::cli
