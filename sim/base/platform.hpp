#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>

// Every call that differs between operating systems.
namespace motes::platform {

// On Linux these three read the proc/ and sys/ under `root`.
std::string cpu_name(const std::filesystem::path& root = "/");

// The number of cores that this process may use, given its affinity mask and its cgroup's CPU quota.
int usable_cores(const std::filesystem::path& root = "/");

// The state of host memory, in bytes.
struct HostMemory {
  double physical = 0;  // that can still be used without swapping, within the cgroup's limit
  double resident = 0;  // this process's data in physical memory
  double address_space = std::numeric_limits<double>::infinity();  // left under `ulimit -v` and `ulimit -d`

  // What could be allocated and used after freeing `held` bytes. Pages that were never touched take address
  // space but no physical memory, so freeing them returns only address space.
  [[nodiscard]] double available(double held = 0) const {
    return std::min(physical + std::min(held, resident), address_space + held);
  }
};
HostMemory host_memory(const std::filesystem::path& root = "/");

// The same as host_memory().available().
std::uint64_t available_memory();

// Requests huge pages, on systems that need a request. Copies and streaming loops then miss the TLB far less.
void prefer_large_pages(void* data, std::size_t bytes);

// The size of the CPU's largest cache, or 0 if unknown. On Linux it reads the sys/ under `root`.
std::uint64_t cpu_cache_bytes(const std::filesystem::path& root = "/");

// The name and version of the browser that runs this code. Empty in a native program.
std::string browser_name();

// The step of the coarsest clock that times work, the host's or a GPU's. Browsers round theirs on purpose.
double clock_resolution_ms();

// As std::atomic's wait and notify_all, which only poll in WebAssembly.
void sleep_while(const std::atomic<std::int32_t>& counter, std::int32_t value);
void wake_sleepers(std::atomic<std::int32_t>& counter);

bool has_display();
bool is_terminal(std::FILE* stream);
int process_id();

// An environment variable. An empty one counts as unset.
std::optional<std::string> environment(const char* name);

// As std::fopen, for any name that a path can hold.
std::FILE* open_file(const std::filesystem::path& path, const char* mode);

// Flushes a file's data to the disk. Returns false, with errno set, on failure.
bool sync_to_disk(std::FILE* file);

// The folder for this user's settings, if the user has a home folder.
std::optional<std::filesystem::path> settings_folder();

// While this lives, writing to a pipe whose reader has exited is an error instead of a fatal SIGPIPE.
class IgnoreBrokenPipe {
 public:
  IgnoreBrokenPipe();
  ~IgnoreBrokenPipe();
  IgnoreBrokenPipe(const IgnoreBrokenPipe&) = delete;
  IgnoreBrokenPipe& operator=(const IgnoreBrokenPipe&) = delete;

 private:
  [[maybe_unused]] void (*previous_)(int) = nullptr;
};

// Lowers this process's soft limit on open files, if it is above `max_files`.
void limit_open_files(int max_files);

// A shared library loaded at run time. It is not an error if it is missing.
class SharedLibrary {
 public:
  SharedLibrary(const char* unix_name, const char* windows_name);
  ~SharedLibrary();
  SharedLibrary(const SharedLibrary&) = delete;
  SharedLibrary& operator=(const SharedLibrary&) = delete;

  // Null if the library or the function is missing.
  [[nodiscard]] void* find(const char* function) const;

 private:
  void* handle_;
};

}  // namespace motes::platform
