#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/lab/sweep_result.hpp"
#include "sim/io/file.hpp"

namespace motes::cli {

// The table and the page, either of which may not be wanted. Paths that cannot be written are refused at once.
class SweepOutput {
 public:
  SweepOutput(const std::optional<std::string>& csv, const std::optional<std::string>& html);

  // With `recording`, the shipped sweeps of the same scenes go beside them; all of those, if there are no
  // others.
  void write(std::vector<LabelledSweep> sweeps, bool recording);

 private:
  std::optional<AtomicFile> csv_;
  std::optional<AtomicFile> html_;
};

std::string sweep_to_text(const SweepResult& result);

}  // namespace motes::cli
