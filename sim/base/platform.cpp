#include "sim/base/platform.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <thread>
#include <vector>

#include "sim/base/platform_files.hpp"
#include "sim/base/text.hpp"

#ifdef _WIN32
#include <io.h>
#include <windows.h>
// It needs windows.h first.
#include <psapi.h>
#else
#include <dlfcn.h>
#include <sys/resource.h>
#include <unistd.h>
#endif
#ifdef __APPLE__
#include <sys/sysctl.h>
#endif
#ifdef __linux__
#include <sched.h>
#include <sys/mman.h>
#endif

namespace motes::platform {

namespace fs = std::filesystem;

#ifdef __APPLE__
namespace {

std::uint64_t system_number(const char* name) {
  std::uint64_t value = 0;
  std::size_t size = sizeof value;
  return sysctlbyname(name, &value, &size, nullptr, 0) == 0 ? value : 0;
}

}  // namespace
#endif

std::string cpu_name([[maybe_unused]] const fs::path& root) {
  std::string name;
#if defined(__linux__)
  const std::string line = line_after(root / "proc/cpuinfo", "model name");
  name = trim(line.substr(line.find(':') + 1));
#elif defined(__APPLE__)
  char brand[256] = {};
  std::size_t size = sizeof brand - 1;
  if (sysctlbyname("machdep.cpu.brand_string", brand, &size, nullptr, 0) == 0) name = brand;
#else
  name = environment("PROCESSOR_IDENTIFIER").value_or("");
#endif
  return name.empty() ? "unknown CPU" : name;
}

int usable_cores([[maybe_unused]] const fs::path& root) {
  auto cores = static_cast<int>(std::thread::hardware_concurrency());
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
  if (const auto quota = cgroup_cores(root)) cores = std::min(cores, static_cast<int>(std::ceil(*quota)));
#endif
  return std::max(cores, 1);
}

HostMemory host_memory([[maybe_unused]] const fs::path& root) {
#if defined(_WIN32)
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  PROCESS_MEMORY_COUNTERS process{};
  if (!GlobalMemoryStatusEx(&status) || !GetProcessMemoryInfo(GetCurrentProcess(), &process, sizeof process))
    return {};
  return {.physical = static_cast<double>(status.ullAvailPhys),
          .resident = static_cast<double>(process.WorkingSetSize),
          .address_space = static_cast<double>(status.ullAvailPageFile)};
#elif defined(__APPLE__)
  // macOS keeps little free and makes room on demand. This share includes whatever the process already holds.
  return {.physical = static_cast<double>(system_number("hw.memsize") / 2)};
#else
  const auto page = static_cast<double>(sysconf(_SC_PAGESIZE));
  const auto own_bytes = [&](const char* key) {
    return number_in(root / "proc/self/status", key).value_or(0) * 1024;
  };
  const auto kibibytes = number_in(root / "proc/meminfo", "MemAvailable:");
  HostMemory memory{
      .physical = kibibytes ? *kibibytes * 1024 : static_cast<double>(sysconf(_SC_AVPHYS_PAGES)) * page,
      .resident = own_bytes("VmRSS:") - own_bytes("RssFile:")};
  if (const auto free = cgroup_free_memory(root)) memory.physical = std::min(memory.physical, *free);
  for (const auto& [resource, used] : {std::pair{RLIMIT_AS, "VmSize:"}, {RLIMIT_DATA, "VmData:"}}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      memory.address_space =
          std::clamp(static_cast<double>(limit.rlim_cur) - own_bytes(used), 0.0, memory.address_space);
  }
  return memory;
#endif
}

std::uint64_t available_memory() {
  return static_cast<std::uint64_t>(host_memory().available());
}

void prefer_large_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  constexpr std::size_t large_page = std::size_t{2} << 20U;
  // Only a hint, so a failure does not matter.
  if (std::align(large_page, large_page, data, bytes) != nullptr)
    static_cast<void>(madvise(data, bytes, MADV_HUGEPAGE));
#endif
}

std::uint64_t cpu_cache_bytes([[maybe_unused]] const fs::path& root) {
#if defined(__APPLE__)
  return std::max(system_number("hw.l2cachesize"), system_number("hw.l3cachesize"));
#elif defined(_WIN32)
  DWORD bytes = 0;
  GetLogicalProcessorInformation(nullptr, &bytes);
  std::vector<SYSTEM_LOGICAL_PROCESSOR_INFORMATION> parts(bytes / sizeof(SYSTEM_LOGICAL_PROCESSOR_INFORMATION));
  if (!GetLogicalProcessorInformation(parts.data(), &bytes)) return 0;
  std::uint64_t largest = 0;
  for (const auto& part : parts) {
    if (part.Relationship == RelationCache) largest = std::max<std::uint64_t>(largest, part.Cache.Size);
  }
  return largest;
#else
  // The kernel gives the cache that one core can reach. On AMD's processors sysconf gives the whole package's,
  // of which a virtual machine may have only one chiplet's.
  double largest = 0;
  for (int index = 0; index < 8; ++index) {
    const std::string size =
        line_after(root / "sys/devices/system/cpu/cpu0/cache" / ("index" + std::to_string(index)) / "size");
    if (size.ends_with('K'))
      largest = std::max(largest, 1024 * parse_number(size.substr(0, size.size() - 1)).value_or(0));
  }
#ifdef _SC_LEVEL3_CACHE_SIZE
  if (largest == 0)
    largest =
        static_cast<double>(std::max({sysconf(_SC_LEVEL2_CACHE_SIZE), sysconf(_SC_LEVEL3_CACHE_SIZE), 0L}));
#endif
  return static_cast<std::uint64_t>(largest);
#endif
}

std::string browser_name() {
  return "";
}

double clock_resolution_ms() {
  return 0;
}

void sleep_while(const std::atomic<std::int32_t>& counter, std::int32_t value) {
  counter.wait(value);
}

void wake_sleepers(std::atomic<std::int32_t>& counter) {
  counter.notify_all();
}

bool has_display() {
#if defined(_WIN32) || defined(__APPLE__)
  return true;
#else
  return environment("DISPLAY") || environment("WAYLAND_DISPLAY");
#endif
}

std::optional<std::string> environment(const char* name) {
  const char* const value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::optional<fs::path> settings_folder() {
#if defined(_WIN32)
  const auto base = environment("APPDATA");
  return base ? std::optional(fs::path(*base) / "Motes") : std::nullopt;
#elif defined(__APPLE__)
  const auto home = environment("HOME");
  return home ? std::optional(fs::path(*home) / "Library/Application Support/Motes") : std::nullopt;
#else
  if (const auto base = environment("XDG_CONFIG_HOME")) return fs::path(*base) / "motes";
  const auto home = environment("HOME");
  return home ? std::optional(fs::path(*home) / ".config/motes") : std::nullopt;
#endif
}

#ifdef _WIN32
bool is_terminal(std::FILE* stream) {
  return _isatty(_fileno(stream)) != 0;
}
int process_id() {
  return static_cast<int>(GetCurrentProcessId());
}
std::FILE* open_file(const fs::path& path, const char* mode) {
  return _wfopen(path.c_str(), fs::path(mode).c_str());
}
bool sync_to_disk(std::FILE* file) {
  return _commit(_fileno(file)) == 0;
}

IgnoreBrokenPipe::IgnoreBrokenPipe() = default;
IgnoreBrokenPipe::~IgnoreBrokenPipe() = default;
void limit_open_files(int /*max_files*/) {}

SharedLibrary::SharedLibrary(const char* /*unix_name*/, const char* windows_name)
    : handle_(LoadLibraryA(windows_name)) {}
SharedLibrary::~SharedLibrary() {
  if (handle_ != nullptr) FreeLibrary(static_cast<HMODULE>(handle_));
}
void* SharedLibrary::find(const char* function) const {
  return handle_ != nullptr ? reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), function))
                            : nullptr;
}
#else
bool is_terminal(std::FILE* stream) {
  return isatty(fileno(stream)) != 0;
}
int process_id() {
  return getpid();
}
std::FILE* open_file(const fs::path& path, const char* mode) {
  return std::fopen(path.c_str(), mode);
}
bool sync_to_disk(std::FILE* file) {
  return fsync(fileno(file)) == 0 || errno == EINVAL;
}

IgnoreBrokenPipe::IgnoreBrokenPipe() : previous_(std::signal(SIGPIPE, SIG_IGN)) {}
IgnoreBrokenPipe::~IgnoreBrokenPipe() {
  static_cast<void>(std::signal(SIGPIPE, previous_));
}

void limit_open_files(int max_files) {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur <= static_cast<rlim_t>(max_files)) return;
  limit.rlim_cur = static_cast<rlim_t>(max_files);
  static_cast<void>(setrlimit(RLIMIT_NOFILE, &limit));  // lowering a soft limit is always permitted
}

SharedLibrary::SharedLibrary(const char* unix_name, const char* /*windows_name*/)
    : handle_(dlopen(unix_name, RTLD_NOW)) {}
SharedLibrary::~SharedLibrary() {
  if (handle_ != nullptr) dlclose(handle_);
}
void* SharedLibrary::find(const char* function) const {
  return handle_ != nullptr ? dlsym(handle_, function) : nullptr;
}
#endif

}  // namespace motes::platform
