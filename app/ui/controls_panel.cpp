#include "app/ui/controls_panel.hpp"

#include <fmt/format.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "app/metrics/bottleneck.hpp"
#include "app/ui/parameter_panel.hpp"
#include "sim/base/text.hpp"
#include "sim/scenes/model_registry.hpp"

namespace motes::ui {
namespace {

constexpr std::int64_t least_on_slider = 100;

constexpr std::array<std::string_view, transfer_names.size()> transfer_help{
    "The kernel writes straight into OpenGL's memory. Nothing crosses the bus.",
    "Draw records are downloaded to page-locked memory, then uploaded to OpenGL.",
    "The same through ordinary memory, which the driver must copy once more.",
    "As pageable, and the whole state is also uploaded before every step and downloaded after it: "
    "the usual first CUDA program."};

}  // namespace

ControlsPanel::ControlsPanel(FrameLoop& loop, Show& show, Gallery& gallery, FilePage& files,
                             WidgetBounds& widget_bounds)
    : loop_(&loop), show_(&show), gallery_(&gallery), files_(&files), widget_bounds_(&widget_bounds) {
  if (const ExecutionConfig& execution = loop.wanted().execution; !execution.on_gpu())
    cpu_backend_ = execution.backend;
}

void ControlsPanel::build() {
  {
    const Font font(1.5F, true);
    text("Motes");
  }
  ImGui::SameLine();
  file_buttons();
  scene_chooser();
  document_details();
  model_switch();
  processor_switch();
  count_slider();
  hold_switch();
  playback();
  build_parameters(*loop_, show_->settings.parameters_open, *widget_bounds_);
}

void ControlsPanel::file_buttons() {
  if (show_->kiosk) {
    ImGui::AlignTextToFramePadding();
    right_aligned("? lists the keys", muted);
    return;
  }
  const ImVec2 size{share_of_row(3), 0};
  if (ImGui::Button("Open", size)) files_->show(FilePage::Mode::open);
  mark(*widget_bounds_, "open");
  tooltip("Your own particles, a scene or a snapshot.");
  ImGui::SameLine();
  if (ImGui::Button("Save", size)) files_->show(FilePage::Mode::save);
  mark(*widget_bounds_, "save");
  tooltip("This set-up as a scene, a snapshot, or the particles for another program.");
  ImGui::SameLine();
  if (ImGui::Button("Keys", size)) showing_keys = !showing_keys;
}

void ControlsPanel::document_details() {
  const Documents::Document* const document = show_->documents.running();
  if (document == nullptr) return;
  const Font font(0.9F, false);
  if (const std::string& problem = show_->documents.problem(); !problem.empty()) paragraph(problem, caution);
  if (!document->opened.is_of_particles()) return;
  const Parameters& values = loop_->wanted().parameters;
  paragraph(fmt::format("Step {:.3g}, softening {:.3g}", values["dt"], values["softening"]));
  std::string read = fmt::format("Read as {}: {}", name_of(document->opened.format), document->opened.layout);
  for (const std::string& note : document->opened.notes) read += "\n" + note;
  tooltip(read + "\nThe step and the softening were chosen from the data. Parameters has their sliders.");
  std::vector<std::string_view> units;
  const std::string own = fmt::format("G = {:.4g}", values["G"]);
  std::size_t chosen = unit_systems.size();
  for (const UnitSystem& system : unit_systems) {
    if (system.gravitational_constant == values["G"]) chosen = units.size();
    units.push_back(system.units);
  }
  if (chosen == units.size()) units.emplace_back(own);
  ImGui::SetNextItemWidth(-em(3));
  if (choose("Units", chosen, units) && !show_->kiosk) show_->documents.choose_units(unit_systems.at(chosen));
  mark(*widget_bounds_, "units");
  tooltip("The file's units set G. The scene starts again, with a step that suits them.");
}

void ControlsPanel::scene_chooser() {
  const SimulationConfig& config = loop_->wanted();
  // The label is drawn apart: a file's name may hold what Dear ImGui would take for an identifier.
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  if (ImGui::Button("##scene", {ImGui::GetContentRegionAvail().x - em(4.2F), 0})) gallery_->open = true;
  mark(*widget_bounds_, "scene");
  tooltip(config.scene->name() + "\nOpens the gallery of scenes.");
  const ImVec2 padding = ImGui::GetStyle().FramePadding;
  const std::string label = shortened((config.scene->origin.built_in ? "Scene: " : "") + config.scene->name(),
                                      ImGui::GetItemRectSize().x - 2 * padding.x);
  ImGui::GetWindowDrawList()->AddText({corner.x + padding.x, corner.y + padding.y}, bright, label.c_str());
  ImGui::SameLine();
  if (ImGui::Button("Tour", {share_of_row(1), 0})) show_->tour.start();
  mark(*widget_bounds_, "tour");
  tooltip("Goes through the scenes by itself, until you touch anything.");
  const Font font(0.9F, false);
  paragraph(config.scene->origin.description + ".", muted);
}

void ControlsPanel::model_switch() {
  const SimulationConfig config = loop_->wanted();
  const std::vector<ModelPointer> able = builtin_models().family(config.model().family);
  const Font font(0.9F, false);
  if (config.scene->physics.container) paragraph(describe_resolution(config), muted);
  if (!supports_accuracy_check(config.model())) return;
  const ImVec2 size{share_of_row(static_cast<int>(able.size()) + 1), 0};
  for (const ModelPointer& model : able) {
    if (choice_button(model->name, model == config.scene->physics.model, accent, size))
      loop_->request(with_model(config, model));
    mark(*widget_bounds_, model->name);
    tooltip("Sums the forces another way. The same bodies go on.");
    ImGui::SameLine();
  }
  if (choice_button("Check", loop_->checking_accuracy(), caution, size)) loop_->check_accuracy();
  mark(*widget_bounds_, "check");
  tooltip("Measures the forces' error and the energy's drift. The bodies wait meanwhile.");
  if (const auto& accuracy = loop_->accuracy()) paragraph(describe_accuracy(*accuracy), bright);
}

void ControlsPanel::set_backend(Backend backend) {
  SimulationConfig config = loop_->wanted();
  config.execution.backend = backend;
  if (backend != Backend::gpu) cpu_backend_ = backend;
  loop_->request(config);
}

void ControlsPanel::toggle_processor() {
  const Machine& machine = loop_->capabilities().machine;
  if (machine.has_gpu()) {
    set_backend(loop_->wanted().execution.on_gpu() ? cpu_backend_ : Backend::gpu);
  } else {
    loop_->post("There is no GPU to switch to: " + machine.gpus.limitation.cause + ". " +
                machine.gpus.limitation.fix);
  }
}

void ControlsPanel::processor_switch() {
  const Machine& machine = loop_->capabilities().machine;
  const ExecutionConfig execution = loop_->wanted().execution;
  heading("COMPUTE ON");
  const ImVec2 size{share_of_row(2), em(3)};
  {
    const Font font(1.6F, true);
    if (choice_button("CPU", !execution.on_gpu(), colour_of(execution), size)) set_backend(cpu_backend_);
    mark(*widget_bounds_, "CPU");
    ImGui::SameLine();
    ImGui::BeginDisabled(!machine.has_gpu());
    if (choice_button("GPU", execution.on_gpu(), colour_of(execution), size)) set_backend(Backend::gpu);
    ImGui::EndDisabled();
    mark(*widget_bounds_, "GPU");
  }
  if (!machine.has_gpu()) {
    tooltip(machine.gpus.limitation.fix);
    const Font font(0.9F, false);
    paragraph("No GPU: " + machine.gpus.limitation.cause + ".", caution);
  }
  if (loop_->lost_on_gpu() && !show_->kiosk) {
    if (choice_button("Relaunch on the GPU", true, caution, {share_of_row(1), 0})) show_->relaunch = true;
    mark(*widget_bounds_, "relaunch");
    tooltip("Starts Motes again, with the scene that the GPU was running.");
  }
  // Both rows are always there, so that the slider stays under the pointer when the processor changes.
  cpu_options();
  if (machine.has_gpu()) transfer_options();
}

void ControlsPanel::cpu_options() {
  const ExecutionConfig execution = loop_->wanted().execution;
  heading("CPU CODE");
  const ImVec2 size{share_of_row(2), 0};
  for (const Backend backend : {Backend::cpu, Backend::cpu_scalar}) {
    if (backend == Backend::cpu_scalar) ImGui::SameLine();
    if (choice_button(name_of(backend), execution.backend == backend, colour_of(execution), size))
      set_backend(backend);
    mark(*widget_bounds_, name_of(backend));
    tooltip(backend == Backend::cpu ? "Every core, with SIMD: the fair baseline."
                                    : "One thread without SIMD: the baseline behind most boasted speed-ups.");
  }
}

void ControlsPanel::transfer_options() {
  const std::optional<Limitation>& no_interop = loop_->capabilities().no_interop;
  heading("GPU TRANSFER");
  const ImVec2 size{share_of_row(2), 0};
  for (std::size_t i = 0; i < transfer_names.size(); ++i) {
    const auto mode = static_cast<Transfer>(i);
    const bool refused = mode == Transfer::interop && no_interop;
    SimulationConfig config = loop_->wanted();
    if (i % 2 == 1) ImGui::SameLine();
    ImGui::BeginDisabled(refused);
    if (choice_button(name_of(mode), config.execution.uses(mode), colour_of(config.execution), size)) {
      config.execution.backend = Backend::gpu;
      config.execution.transfer = mode;
      loop_->request(config);
    }
    ImGui::EndDisabled();
    mark(*widget_bounds_, name_of(mode));
    tooltip(refused ? no_interop->fix : transfer_help.at(i));
  }
  if (no_interop) {
    const Font font(0.9F, false);
    paragraph("No interop, so results are copied: " + no_interop->cause + ".", caution);
  }
}

void ControlsPanel::count_slider() {
  SimulationConfig config = loop_->wanted();
  const bool fixed = config.scene->has_fixed_count();
  heading("PARTICLES");
  ImGui::BeginDisabled(fixed);
  if (!typing_) typed_count_ = format_count(config.count);
  ImGui::SetNextItemWidth(share_of_row(1));
  ImGui::PushStyleColor(ImGuiCol_FrameBg, ink);
  {
    const Font font(1.6F, true);
    ImGui::InputText("##count", &typed_count_, ImGuiInputTextFlags_AutoSelectAll);
  }
  ImGui::PopStyleColor();
  mark(*widget_bounds_, "count");
  typing_ = ImGui::IsItemActive();
  if (ImGui::IsItemDeactivatedAfterEdit()) {
    try {
      config.count = parse_count(typed_count_);
      show_->holder.set_on(false);
      loop_->request(config);
    } catch (const InputError& error) {
      loop_->post(std::string(error.what()) + ".");
    }
  }
  tooltip(fixed ? "This scene has fixed bodies." : "Click to type a count, such as 2.5M.");

  const std::int64_t most = std::max({loop_->largest_count(), loop_->running().count, 10 * least_on_slider});
  const double low = std::log10(static_cast<double>(least_on_slider));
  const double high = std::log10(static_cast<double>(most));
  double exponent = std::log10(static_cast<double>(config.count));
  ImGui::SetNextItemWidth(share_of_row(1));
  if (ImGui::SliderScalar("##slider", ImGuiDataType_Double, &exponent, &low, &high, "",
                          ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat)) {
    config.count = std::min<std::int64_t>(std::llround(round_to_digits(std::pow(10.0, exponent), 2)), most);
    show_->holder.set_on(false);
    loop_->request(config);
  }
  mark(*widget_bounds_, "slider");
  ImGui::EndDisabled();
  const Font font(0.82F, false);
  text(std::to_string(least_on_slider), muted);
  ImGui::SameLine();
  right_aligned(format_short(static_cast<double>(most)) + " fit in memory", muted);
}

void ControlsPanel::hold_switch() {
  RateHolder& holder = show_->holder;
  ImGui::BeginDisabled(loop_->wanted().scene->has_fixed_count());
  if (choice_button("Hold 60 fps", holder.on(), accent, {share_of_row(show_->kiosk ? 1 : 2), 0}))
    holder.set_on(!holder.on());
  ImGui::EndDisabled();
  mark(*widget_bounds_, "hold");
  tooltip("The count rises by itself to the most that this path sustains. Then flip the processor.");
  if (show_->kiosk) return;
  ImGui::SameLine();
  if (ImGui::Button("Lessons", {share_of_row(1), 0})) show_->lecture.open();
  tooltip("The classic mistakes in timing a GPU, as experiments that run here.");
}

void ControlsPanel::playback() {
  const ImVec2 size{share_of_row(3), 0};
  if (choice_button(loop_->paused() ? "Resume###pause" : "Pause###pause", loop_->paused(), caution, size)) {
    loop_->set_paused(!loop_->paused());
  }
  ImGui::SameLine();
  if (ImGui::Button("Step", size)) loop_->step_once();
  mark(*widget_bounds_, "step");
  ImGui::SameLine();
  if (ImGui::Button("Reset", size)) loop_->restart();
}

}  // namespace motes::ui
