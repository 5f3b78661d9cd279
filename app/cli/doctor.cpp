#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/resolve.hpp"
#include "app/viewport/probe.hpp"
#include "render/gl/offscreen.hpp"
#include "render/gl/window.hpp"
#include "sim/base/child_process.hpp"
#include "sim/base/platform.hpp"
#include "sim/base/platform_program.hpp"
#include "sim/base/text.hpp"
#include "sim/scenes/model_registry.hpp"

namespace motes::cli {
namespace {

struct DoctorOptions : MachineOptions {
  char** argv = nullptr;
  std::optional<std::string> as_child = {};
};

void declare_doctor(CLI::App& command, DoctorOptions& options) {
  add_machine_options(command, options);
  add_hidden_text(command, "--as-child", options.as_child);
}

void works(std::string_view part, std::string_view detail) {
  print(fmt::format("{:<12}ok   {}\n", part, detail));
}

void fails(std::string_view part, const Limitation& limitation) {
  print(fmt::format("{:<12}no   {}\n", part, limitation.cause));
  if (!limitation.fix.empty()) print(fmt::format("{:<17}{}\n", "", limitation.fix));
}

// The models and the precision that a backend lacks. Empty if it has everything.
std::string missing_from(Backend backend) {
  std::vector<std::string_view> missing;
  for (const ModelPointer& model : builtin_models().all()) {
    if (std::ranges::count(model->steppers, backend->api, &StepperFactory::api) == 0)
      missing.emplace_back(model->name);
  }
  if (!backend->has_f64) missing.emplace_back("f64");
  return join(missing);
}

void examine_gpus(const Machine& machine, const DeviceList& gpus) {
  const bool other_has_gpu = gpus.devices.empty() && machine.has_gpu();
  const std::string_view kind = gpus.backend == Backend::gpu && !other_has_gpu ? "GPU" : gpus.backend->api;
  for (const DeviceInfo& gpu : gpus.devices) {
    const std::string part = fmt::format("{} {}", kind, gpu.index);
    gpu.problem.empty() ? works(part, gpu.name + ": " + gpu.details)
                        : fails(part, {gpu.name + ": " + gpu.problem, ""});
  }
  if (gpus.devices.empty()) {
    fails(kind, gpus.limitation);
  } else if (const std::string missing = missing_from(gpus.backend); !missing.empty()) {
    fails("  physics", {"it does not have " + missing, "The CPU takes over for those."});
  }
  if (!gpus.driver.empty()) works("Driver", gpus.driver);
}

// Needs the context to be current.
void examine_context(std::string_view part, const gl::Info& info, const Machine& machine,
                     const DoctorOptions& options) {
  const Capabilities capabilities = probe_capabilities(machine, info, machine.cuda_index(), options.disabled);
  works(part,
        fmt::format("OpenGL {} on {}{}", info.version, info.renderer, info.software ? ", in software" : ""));
  if (capabilities.features.cpu_drawing) {
    works("  splats", "particles are drawn by loops on the CPU, which are faster than software shaders");
  } else if (capabilities.features.compute_shaders) {
    works("  splats", "large particle counts are drawn by compute shaders");
  } else {
    fails("  splats", {"compute shaders need OpenGL 4.3, or were turned off",
                       "Large particle counts are drawn as sprites, more slowly."});
  }
  if (!capabilities.no_interop) {
    works("  interop", "CUDA writes into OpenGL's vertex buffers");
  } else {
    fails("  interop", machine.has(Backend::gpu) ? *capabilities.no_interop : Limitation{"it needs CUDA", ""});
  }
}

void examine_offscreen(const Machine& machine, const DoctorOptions& options) {
  try {
    examine_context("Offscreen", HeadlessContext(machine.cuda_index()).info(), machine, options);
  } catch (const gl::Error& error) {
    fails("Offscreen", {error.what(), "`motes run` needs no OpenGL."});
  }
}

// Once CUDA has seen a window's context, it no longer recognises an offscreen one in that process.
void examine_offscreen_in_child(const DoctorOptions& options) {
  std::vector<std::string> command{platform::program_path().string()};
  for (char** word = options.argv + 1; *word != nullptr; ++word) command.emplace_back(*word);
  command.emplace_back("--as-child=offscreen");
  ChildProcess child(command, true);
  print(child.read_output());
  if (child.finish() != 0) fails("Offscreen", {"the process that tested it failed", ""});
}

void doctor(const DoctorOptions& options) {
  const Machine machine = detect_machine_for(options);
  if (options.as_child) {
    examine_offscreen(machine, options);
    return;
  }
  works("CPU",
        fmt::format("{}: {} threads, {}", machine.cpu, machine.threads, simd_display_name(machine.simd)));
  works("Memory", format_bytes(static_cast<double>(platform::available_memory())) + " available");
  for (const DeviceList& gpus : machine.gpu_lists) examine_gpus(machine, gpus);
  works("Default", machine.describe(machine.on(machine.resolve(std::nullopt), {.threads = machine.threads})));
  try {
    if (!platform::has_display()) throw gl::Error("there is no display");
    examine_context("Window", Window({64, 64}).info(), machine, options);
  } catch (const gl::Error& error) {
    fails("Window",
          {error.what(),
           "The window needs a desktop with OpenGL 3.3. `motes run` and `motes render` need no display."});
  }
  examine_offscreen_in_child(options);
}

}  // namespace

Command doctor_command(char** argv) {
  return make_command("doctor", "Say what works on this machine, what does not, and how to fix it",
                      declare_doctor, doctor, {{}, argv});
}

}  // namespace motes::cli
