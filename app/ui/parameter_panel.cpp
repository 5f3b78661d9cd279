#include "app/ui/parameter_panel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "app/application/slider_range.hpp"

namespace motes::ui {
namespace {

bool parameter_slider(const ParameterSpec& spec, const Scene& scene, double& value) {
  auto [low, high, logarithmic] = slider_range(spec, scene, value);
  if (logarithmic) {
    low = std::log(low);
    high = std::log(high);
  }
  double place = logarithmic ? std::log(value) : value;
  if (!ImGui::SliderScalar(spec.name.c_str(), ImGuiDataType_Double, &place, &low, &high,
                           fmt::format("{:.3g}", value).c_str(),
                           ImGuiSliderFlags_NoRoundToFormat | ImGuiSliderFlags_NoInput)) {
    return false;
  }
  value = logarithmic ? std::exp(place) : place;
  return true;
}

}  // namespace

void build_parameter(SimulationRunner& runner, const ParameterSpec& spec) {
  SimulationConfig config = runner.requested();
  const std::string name(spec.name);
  double value = config.parameters[name];
  if (spec.choices.empty()) {
    if (parameter_slider(spec, *config.scene, value)) {
      config.parameters.set(name, std::clamp(value, spec.low, spec.high));
      runner.request(config);
    }
  } else if (auto index = static_cast<std::size_t>(value); choose(name.c_str(), index, spec.choice_names())) {
    config.parameters.set(name, spec.choices[index]);
    runner.request(config);
  }
  tooltip(fmt::format("{}.{}{}", spec.help,
                      spec.unit.empty() ? "" : fmt::format(" Unit: the scene's {}.", spec.unit),
                      spec.restarts ? " Changing it resets the scene." : ""));
}

void build_parameters(SimulationRunner& runner, bool& open, WidgetBounds& widget_bounds) {
  SimulationConfig config = runner.requested();
  if (!section(fmt::format("Parameters of {}###parameters", config.model().name), open, widget_bounds,
               "parameters"))
    return;
  ImGui::PushItemWidth(-em(5));
  auto precision = static_cast<std::size_t>(config.precision);
  if (choose("precision", precision, precision_names)) {
    config.precision = static_cast<Precision>(precision);
    runner.request(config);
  }
  tooltip("Changing it resets the scene.");
  if (config.execution.backend->has_block_size) {
    constexpr std::array<std::string_view, 5> sizes{"32", "64", "128", "256", "512"};
    auto size = static_cast<std::size_t>(std::ranges::find(sizes, std::to_string(config.execution.block_size)) -
                                         sizes.begin()) %
                sizes.size();
    if (choose("block size", size, sizes)) {
      config.execution.block_size = 32 << size;
      runner.request(config);
    }
    tooltip("Threads per block. The neighbour loops of water and grains take at most 128.");
  } else if (config.execution.backend == Backend::cpu &&
             ImGui::SliderInt("threads", &config.execution.threads, 1, runner.capabilities().machine.threads,
                              "%d", ImGuiSliderFlags_AlwaysClamp)) {
    runner.request(config);
  }
  for (const ParameterSpec& spec : config.parameters.specs()) {
    if (!spec.of_force_law) build_parameter(runner, spec);
  }
  ImGui::PopItemWidth();
  if (ImGui::Button("Restore the scene's values", {share_of_row(1), 0})) {
    config.parameters = config.scene->physics.parameters;
    runner.request(config);
  }
}

}  // namespace motes::ui
