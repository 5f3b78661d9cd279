#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/lab/svg.hpp"
#include "app/lab/sweep_result.hpp"
#include "sim/io/file.hpp"

namespace motes::cli {

// Throws InputError if the extension of `name` belongs to a format other than `format`, which is "CSV", "HTML"
// or "JSON". An unknown extension only gets a remark.
void require_extension_for(std::string_view format, const std::string& name);

// Adds the built-in sweeps of the same scenes, or all of them if `sweeps` is empty.
void add_recordings(std::vector<LabelledSweep>& sweeps);

// The CSV table and the HTML report, each optional. A name that cannot be written is refused at once.
class SweepOutput {
 public:
  SweepOutput(const std::optional<std::string>& csv, const std::optional<std::string>& html, bool recording);

  // Adds the outputs that the sweep in `file` was started with, unless others were given now. It then updates
  // `names` to describe them all. The file may come from anyone, so a stored name is refused, with a remark, if
  // it could do harm.
  void merge_with(SweepOutputNames& names, const std::filesystem::path& file);

  // `skipped` has a message for each unreadable file.
  void write(std::vector<LabelledSweep> sweeps, Theme theme = Theme::dark,
             std::span<const std::string> skipped = {});

 private:
  struct Target {
    std::optional<std::string> given;
    std::optional<AtomicFile> file = {};
  };

  Target csv_;
  Target html_;
  bool recording_;
};

std::string sweep_to_text(const SweepResult& result);

}  // namespace motes::cli
