// sim/base/platform.hpp and its neighbours, in a browser.
#include "sim/base/platform.hpp"

#include <emscripten/em_js.h>
#include <emscripten/heap.h>
#include <emscripten/threading.h>
#include <malloc.h>

#include <climits>
#include <cmath>

#include "sim/base/platform_files.hpp"
#include "sim/base/platform_load.hpp"
#include "sim/base/platform_locks.hpp"
#include "sim/base/platform_program.hpp"
#include "web/engine/host.hpp"

// The host replaces this import by one that suspends the engine.
// clang-format off
EM_JS(void, motes_suspend, (), {})
// clang-format on

motes::web::Settled motes::web::await(const val& promise) {
  host().call<void>("expect", promise);
  motes_suspend();
  const val settled = host().call<val>("takeSettled");
  return {settled["status"].as<std::string>() == "fulfilled",
          settled["reason"].isUndefined() ? settled["value"] : settled["reason"]};
}

namespace motes::platform {

using web::host;

// A browser does not tell.
std::string cpu_name(const std::filesystem::path& /*root*/) {
  return "WebAssembly on " + host()["system"].as<std::string>();
}

int usable_cores(const std::filesystem::path& /*root*/) {
  return host()["threads"].as<int>();
}

std::string browser_name() {
  return host()["browser"].as<std::string>();
}

double clock_resolution_ms() {
  return host()["clockResolutionMs"].as<double>();
}

HostMemory host_memory(const std::filesystem::path& /*root*/) {
  const auto used = static_cast<double>(static_cast<unsigned>(mallinfo().uordblks));
  // What is resident may be an integrated GPU's, so there is no limit on it.
  return {.physical = std::max(host()["memoryBytes"].as<double>() - used, 0.0), .resident = HUGE_VAL};
}

std::uint64_t available_memory() {
  return static_cast<std::uint64_t>(host_memory().available());
}

void sleep_while(const std::atomic<std::int32_t>& counter, std::int32_t value) {
  // NOLINTNEXTLINE(*-const-cast)
  emscripten_futex_wait(const_cast<std::atomic<std::int32_t>*>(&counter), value, HUGE_VAL);
}

void wake_sleepers(std::atomic<std::int32_t>& counter) {
  emscripten_futex_wake(&counter, INT_MAX);
}

std::optional<std::string> environment(const char* name) {
  const web::val value = host()["environment"][name];
  return value.isString() ? std::optional(value.as<std::string>()) : std::nullopt;
}

std::FILE* open_file(const std::filesystem::path& path, const char* mode) {
  return std::fopen(path.c_str(), mode);
}

// A browser has none of the following.
void prefer_large_pages(void* /*data*/, std::size_t /*bytes*/) {}
void call_in_forked_child(void (* /*function*/)()) {}

std::uint64_t cpu_cache_bytes(const std::filesystem::path& /*root*/) {
  return 0;
}

int process_id() {
  return 1;
}

bool sync_to_disk(std::FILE* /*file*/) {
  return true;
}

SharedLibrary::SharedLibrary(const char* /*unix_name*/, const char* /*windows_name*/) : handle_(nullptr) {}
SharedLibrary::~SharedLibrary() = default;

void* SharedLibrary::find(const char* /*function*/) const {
  return handle_;
}

FolderLocks::FolderLocks(const std::filesystem::path& /*folder*/) {}
FolderLocks::~FolderLocks() = default;

// NOLINTBEGIN(*-to-static)
void FolderLocks::hold(std::string_view /*name*/) const {}

bool FolderLocks::held_by_another(std::string_view /*name*/) const {
  return false;
}

CpuCounters CpuCounterReader::read() {
  return {};
}

std::vector<int> CpuCounterReader::helpers() const {
  return {};
}
// NOLINTEND(*-to-static)

}  // namespace motes::platform
