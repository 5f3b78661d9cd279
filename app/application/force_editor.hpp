#pragma once

#include <optional>

#include "app/runner/simulation_runner.hpp"
#include "sim/scenes/force.hpp"

namespace motes {

struct ForcePreset {
  std::string_view name;
  bool is_for_pairs;
  ForceText text;
};

// Those that suit the configuration's model and parameters.
std::vector<ForcePreset> force_presets(const SimulationConfig& config);

// The law's code, for people to read.
struct GeneratedCode {
  static constexpr std::array<std::string_view, 3> names{"CUDA", "PTX", "WGSL"};

  std::array<std::string, names.size()> texts;
  std::string summary;
};
GeneratedCode generate_code(const SimulationConfig& config);

// What the user is typing, beside the last law that was valid, which runs on.
class ForceEditor {
 public:
  // After this pause in the typing, a change is applied. A half-typed law may be valid, and violent.
  static constexpr double pause_ms = 600;

  ForceText text;

  // Takes over what has changed by other means, such as a slider or a new scene.
  void follow(const SimulationConfig& config);

  // Asks the runner for the text's law, or else sets the error.
  void apply(SimulationRunner& runner);
  [[nodiscard]] const std::optional<LawError>& error() const { return error_; }

 private:
  SimulationConfig config_;  // as last seen
  ForceText running_;
  std::optional<LawError> error_;
};

}  // namespace motes
