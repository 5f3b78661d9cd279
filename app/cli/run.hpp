#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "app/cli/options.hpp"
#include "sim/core/particle_field.hpp"

namespace motes::cli {

struct RunOptions : SimulationOptions {
  std::optional<std::int64_t> steps = {};
  std::optional<double> seconds = {};  // of wall time, after which it stops early
  std::optional<double> until = {};    // simulated time
  std::optional<std::string> save = {};
  std::optional<std::int64_t> every = {};
  std::vector<ParticleField> fields = {};
  std::optional<std::string> log = {};
  std::optional<std::int64_t> log_every = {};
  bool check_forces = false;
  bool json = false;
};

void run(const RunOptions& options);

}  // namespace motes::cli
