#include "app/application/force_editor.hpp"

#include <fmt/format.h>

#include "sim/expression/cuda_code.hpp"
#include "sim/models/pairs/params.hpp"
#include "sim/passes/formula_pass.hpp"

namespace motes {
namespace {

void add_code(GeneratedCode& code, const expression::Formula& formula, std::string_view name,
              std::span<const std::string_view> input_names, bool in_double) {
  std::vector<std::string> inputs;
  for (const std::string_view input : input_names) inputs.push_back(fmt::format("%{}", input));
  const std::vector<std::string> outputs{"%result_x", "%result_y", "%result_z"};
  code.texts[0] += print_cuda(formula, name, input_names) + "\n";
  code.texts[1] +=
      fmt::format("// {}\n{}\n", name, print_ptx(formula, {in_double, inputs, outputs, "constants"}));
}

// The pair presets and the built-in law blow up with a longer step, or with particles that overlap.
bool suits_atoms(const Parameters& parameters) {
  return parameters["dt"] <= 0.01 && parameters["density"] <= 1.2;
}

// Adds the law that the scene came with to each preset's external force.
void keep_own_law(SimulationConfig config, std::vector<ForcePreset>& presets) {
  if (const ScenePointer original = config.scene->origin.derived_from) config.scene = original;
  config.parameters = config.scene->physics.parameters;
  const ForceText own = force_text_of(config);
  for (ForcePreset& preset : presets) {
    const ForceText added = std::exchange(preset.text, own);
    std::string& external = preset.text[ForceKey::external];
    if (!external.empty() && !added[ForceKey::external].empty()) external = fmt::format("({}) + ", external);
    external += added[ForceKey::external];
    preset.text[ForceKey::constants] += added[ForceKey::constants];
  }
  presets.back().name = "Only the scene's own";
}

}  // namespace

std::vector<ForcePreset> force_presets(const SimulationConfig& config) {
  std::vector<ForcePreset> presets{
      {"Lennard-Jones, typed",
       true,
       {{"", std::string(lennard_jones_text), "", "cutoff = 2.5\nepsilon = 1\nsigma = 1\n"}}},
      {"Soft spheres", true, {{"", "k / 2 * (cutoff - r)^2", "", "cutoff = 1.2\nk = 200\n"}}},
      {"Morse",
       true,
       {{"", "D * (exp(-2 * a * (r - r0)) - 2 * exp(-a * (r - r0)))", "",
         "cutoff = 2.5\nD = 1\na = 5\nr0 = 1.12\n"}}},
      {"Oil and water",
       true,
       {{"", std::string(lennard_jones_text), "",
         "cutoff = 2.5\nepsilon = [[1, 0.3], [0.3, 1]]\nsigma = 1\n"}}},
      {"Charges in a magnetic field",
       true,
       {{"charge * cross(velocity, vec(0, 0, B)) / mass", "r^-12 + k * charge * other_charge * exp(-r) / r", "",
         "cutoff = 3\ncharge = [1, -1]\nk = 8\nB = 2\n"}}},
      {"Inelastic collisions",
       true,
       {{"", "", "offset / r * (cutoff - r) * (loss * dot(other_velocity - velocity, offset / r) - k)",
         "cutoff = 1.2\nk = 200\nloss = 8\n"}}},
      {"Magnetic field", false, {{"cross(velocity, vec(0, 0, B))", "", "", "B = 2\n"}}},
      {"Crossed fields", false, {{"vec(0, E, 0) + cross(velocity, vec(0, 0, B))", "", "", "E = 0.5\nB = 4\n"}}},
      {"Galaxy's halo",
       false,
       {{"-v0^2 * position / (dot(position, position) + r0^2)", "", "", "v0 = 1\nr0 = 0.3\n"}}},
      {"Gusts of wind",
       false,
       {{"rate * (vec(wind * sin(2 * time), 0, 0) - velocity)", "", "", "wind = 2\nrate = 1\n"}}},
      {"Weight", false, {{"vec(0, 0, -g)", "", "", "g = 0.1\n"}}},
      {"Only the model's own", false, {}}};
  const bool has_pairs = config.model().columns.has(column::species);
  // Across a large box, the spring would make atoms too fast for their time step.
  if (!has_pairs)
    presets.insert(presets.end() - 1, {"Spring to the origin", false, {{"-k * position", "", "", "k = 1\n"}}});
  if (has_pairs && suits_atoms(config.parameters)) return presets;
  std::erase_if(presets, [](const ForcePreset& preset) { return preset.is_for_pairs; });
  if (has_pairs) keep_own_law(config, presets);
  return presets;
}

GeneratedCode generate_code(const SimulationConfig& config) {
  GeneratedCode code;
  const ForceLaw* const law = config.scene->physics.force.get();
  const bool in_double = config.precision == Precision::f64;
  if (law != nullptr && !law->pair.nodes.empty()) {
    const expression::Formula force = law->pair.keeping({0, 1, 2});
    add_code(code, force, "pair_force", ForceLaw::pair_inputs, in_double);
    code.texts[2] += pairs::forces_as_wgsl(*law) + "\n";
    code.summary = law->has_built_in_pairs() ? "With nothing typed, pairs use the built-in Lennard-Jones. "
                                             : fmt::format("{} flops per pair. ", force.flops());
  }
  if (config.has_external_force()) {
    add_code(code, law->kick, "kick", ForceLaw::external_inputs, in_double || external_needs_f64(config));
    code.texts[2] += kick_as_wgsl(law->kick);
    code.summary += fmt::format("{} flops per kick.", law->kick.flops());
  }
  return code;
}

void ForceEditor::follow(const SimulationConfig& config) {
  if (config.scene == config_.scene && config.parameters == config_.parameters) return;
  const bool is_new = !config_.scene || config.scene->original() != config_.scene->original();
  const ForceText now = force_text_of(config);
  for (std::size_t k = 0; k < now.entries.size(); ++k) {
    if (is_new || now.entries.at(k) != running_.entries.at(k)) text.entries.at(k) = now.entries.at(k);
  }
  if (text == now) error_.reset();
  config_ = config;
  running_ = now;
}

void ForceEditor::apply(SimulationRunner& runner) {
  try {
    runner.request(with_force(runner.requested(), text));
  } catch (const LawError& error) {
    error_ = error;
    return;
  }
  error_.reset();
  config_ = runner.requested();
  running_ = force_text_of(config_);
  if (runner.halted()) runner.set_paused(false);
}

}  // namespace motes
