#include "sim/simulation/machine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "sim/base/error.hpp"
#include "sim/base/platform.hpp"
#include "sim/base/text.hpp"
#include "sim/cpu/parallel.hpp"

namespace motes {
namespace {

// The renderer accumulates particle counts in 32-bit pixels.
constexpr double max_particles = 4e9;

// Leaves room for one array being reallocated as the state grows, for fixed-size scratch, and for other
// programs.
double count_that_fits(double available, double per_particle) {
  if (per_particle == 0) return max_particles;
  const double usable = 0.85 * available - std::min(256e6, 0.25 * available);
  return std::min(usable / per_particle, max_particles);
}

const DeviceInfo* chosen_of(const DeviceList& list) {
  return list.devices.empty() ? nullptr : &list.devices.at(static_cast<std::size_t>(list.chosen));
}

bool has_hardware(const DeviceList& list) {
  return chosen_of(list) != nullptr && !chosen_of(list)->software;
}

Limitation why_not_a_gpu(const DeviceList& list) {
  if (list.devices.empty()) return list.limitation;
  std::string cause;
  for (const DeviceInfo& gpu : list.devices) {
    if (!gpu.problem.empty()) cause += fmt::format("{}: {}; ", gpu.name, gpu.problem);
  }
  return {
      fmt::format("{}{} is a software adapter, not a GPU", cause, chosen_of(list)->name),
      fmt::format(
          "WebGPU needs the GPU's Vulkan driver. Without it, you can compute in software with --backend {}.",
          name_of(list.backend))};
}

void detect_if_deferred(Machine& machine, DeviceList& list, std::optional<int> device) {
  if (std::erase(machine.deferred, list.backend) == 0) return;
  list = list.backend->detect(device);
  if (list.devices.empty() || has_hardware(list)) return;
  machine.software_only.push_back(list);
  list = {.backend = list.backend, .limitation = why_not_a_gpu(list)};
}

}  // namespace

std::string simd_display_name(std::string_view target) {
  // By prefix, since Highway names its variants AVX3_ZEN4, NEON_BF16 and so on.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 11> names{
      {{"AVX3", "AVX-512"},
       {"AVX10_2", "AVX10.2"},
       {"SSE4", "SSE4.2"},
       {"NEON", "NEON"},
       {"SVE2", "SVE2"},
       {"SVE", "SVE"},
       {"PPC", "VSX"},
       {"Z1", "z/Vector"},
       {"WASM", "WebAssembly with 128-bit SIMD"},
       {"EMU128", "emulated SIMD"},
       {"SCALAR", "no SIMD"}}};
  for (const auto& [prefix, name] : names) {
    if (target.starts_with(prefix)) return std::string(name);
  }
  return std::string(target);
}

std::vector<DeviceList> empty_gpu_lists() {
  std::vector<DeviceList> lists;
  for (const Backend backend : all_backends()) {
    if (backend->is_gpu) lists.push_back({.backend = backend, .limitation = {"it was not looked for", ""}});
  }
  return lists;
}

Machine Machine::detect(const Search& search) {
  Machine machine{platform::cpu_name(), platform::usable_cores(), cpu::simd_name()};
  machine.browser = platform::browser_name();
  for (DeviceList& list : machine.gpu_lists) {
    if (std::ranges::count(search.disabled, list.backend) == 0) {
      machine.deferred.push_back(list.backend);
    } else {
      list.limitation = {fmt::format("{} was turned off by --disable", list.backend->api),
                         "Run without that option."};
    }
  }
  if (!search.gpus) return machine;
  const Backend named = search.backend && (*search.backend)->is_gpu ? *search.backend : Backend::gpu;
  if (named != Backend::gpu)
    std::ranges::stable_partition(machine.gpu_lists,
                                  [&](const DeviceList& list) { return list.backend == named; });
  machine.look_for(named, search.device);
  if (search.every_backend) machine.look_for_all();
  return machine;
}

void Machine::look_for(Backend named, std::optional<int> device) {
  for (DeviceList& list : gpu_lists) {
    if (named != Backend::gpu && named != list.backend) continue;
    detect_if_deferred(*this, list, device);
    if (has_hardware(list)) return;
    const auto software = std::ranges::find(software_only, named, &DeviceList::backend);
    if (software == software_only.end()) continue;
    list = std::move(*software);
    software_only.erase(software);
  }
}

void Machine::look_for_all() {
  for (DeviceList& list : gpu_lists) detect_if_deferred(*this, list, std::nullopt);
}

const DeviceList& Machine::gpus() const {
  const auto found = std::ranges::find_if(gpu_lists, has_hardware);
  return found != gpu_lists.end() ? *found : gpu_lists.front();
}

bool Machine::has_gpu() const {
  return has_hardware(gpus());
}

std::vector<Backend> Machine::gpu_backends() const {
  std::vector<Backend> backends;
  for (const DeviceList& list : gpu_lists) {
    if (!list.devices.empty()) backends.push_back(list.backend);
  }
  return backends;
}

const DeviceList& Machine::devices_of(Backend backend) const {
  return gpu_lists.at(std::ranges::find(gpu_lists, backend, &DeviceList::backend) - gpu_lists.begin());
}

Limitation Machine::why_absent(Backend backend) const {
  if (backend != Backend::gpu || has_gpu()) return devices_of(backend).limitation;
  Limitation all;
  for (const DeviceList& list : gpu_lists) {
    if (list.backend != backend && std::ranges::count(deferred, list.backend) > 0) continue;
    const auto [cause, fix] = why_not_a_gpu(list);
    all.cause += (all.cause.empty() ? "" : ", and ") + cause;
    if (!all.fix.ends_with(fix)) all.fix += (all.fix.empty() ? "" : " ") + fix;
  }
  return all;
}

const DeviceInfo* Machine::device_of(const ExecutionConfig& execution) const {
  if (!execution.on_gpu()) return nullptr;
  const std::vector<DeviceInfo>& devices = devices_of(execution.backend).devices;
  const auto index = static_cast<std::size_t>(execution.device);
  return index < devices.size() ? &devices[index] : nullptr;
}

ExecutionConfig Machine::on(Backend backend, ExecutionConfig execution) const {
  execution.backend = backend;
  if (backend->is_gpu) execution.device = devices_of(backend).chosen;
  return execution;
}

Backend Machine::resolve(std::optional<Backend> named) const {
  if (has_gpu() && named.value_or(Backend::gpu) == Backend::gpu && !(named && has(*named)))
    return gpus().backend;
  return named.value_or(Backend::cpu);
}

void Machine::remove(Backend backend, const Limitation& why) {
  for (DeviceList& list : gpu_lists) {
    if (list.backend == backend) list = {.backend = backend, .limitation = why};
  }
}

void Machine::require(const ExecutionConfig& execution) const {
  if (!execution.on_gpu()) return;
  const DeviceList& list = devices_of(execution.backend);
  if (list.devices.empty()) {
    const auto [cause, fix] = why_absent(list.backend);
    throw InputError(fmt::format("the {} backend is not available: {}. {}", name_of(list.backend), cause, fix));
  }
  if (device_of(execution) == nullptr) {
    std::string valid;
    for (const DeviceInfo& gpu : list.devices)
      valid += fmt::format("{}{} ({})", valid.empty() ? "" : ", ", gpu.index, gpu.name);
    throw InputError(fmt::format("unknown device {}; the valid ones are: {}", execution.device, valid));
  }
}

std::string Machine::describe(const ExecutionConfig& execution) const {
  if (const DeviceInfo* const gpu = device_of(execution))
    return fmt::format("{} ({}{})", name_of(execution.backend), gpu->name,
                       gpu->software ? ", a software adapter" : "");
  if (execution.on_gpu()) return std::string(name_of(execution.backend));  // it has been lost
  if (execution.backend == Backend::cpu_scalar)
    return fmt::format("cpu-scalar (1 thread, {} SIMD)", browser.empty() ? "no" : "WebAssembly without");
  return fmt::format("cpu ({} thread{}, {})", execution.threads, execution.threads == 1 ? "" : "s",
                     simd_display_name(simd));
}

MemoryBudget MemoryBudget::measure(const MemoryUse& per_particle, const MemoryUse& held,
                                   const ExecutionConfig& execution) {
  const std::shared_ptr<Device> device = execution.open_device();
  // A vertex is the widest element of an ordinary array.
  const double max_count = device->largest_buffer() / sizeof(ParticleVertex);
  if (const std::optional<double> free = device->free_memory())
    return {per_particle, {platform::host_memory().available(held.host), held.device + *free}, max_count};
  // What OpenGL holds on a GPU of its own is not counted.
  const double shared = execution.on_gpu() ? 1 : 0;
  return {{.host = per_particle.host + shared * per_particle.device},
          {.host = platform::host_memory().available(held.host + shared * held.device)},
          max_count};
}

std::int64_t MemoryBudget::largest_count() const {
  const double count = std::min({count_that_fits(available.host, per_particle.host),
                                 count_that_fits(available.device, per_particle.device), max_count});
  if (count < 1) return 0;
  // Rounded down to two digits: free memory fluctuates, and the count that is offered should still fit a moment
  // later.
  const double unit = std::pow(10.0, std::max(std::floor(std::log10(count)) - 1, 0.0));
  return static_cast<std::int64_t>(std::floor(count / unit) * unit);
}

void MemoryBudget::require(std::int64_t count) const {
  const auto wanted = static_cast<double>(count);
  if (wanted > max_count) {
    throw TooManyParticles(
        fmt::format(
            "{} particles need a larger buffer than this device allows; the largest count that fits is {}",
            format_count(count), format_count(largest_count())),
        largest_count());
  }
  const double on_host = count_that_fits(available.host, per_particle.host);
  const double on_device = count_that_fits(available.device, per_particle.device);
  // A little over the limit passes, for the same reason.
  if (wanted <= 1.02 * std::min(on_host, on_device)) return;
  const bool gpu_limits = per_particle.device > 0 && on_device <= on_host;
  throw TooManyParticles(
      fmt::format("{} particles need {} of {} memory, and {} is available; the largest count that fits is {}",
                  format_count(count),
                  format_bytes(wanted * (gpu_limits ? per_particle.device : per_particle.host)),
                  gpu_limits ? "GPU" : "host", format_bytes(gpu_limits ? available.device : available.host),
                  format_count(largest_count())),
      largest_count());
}

}  // namespace motes
