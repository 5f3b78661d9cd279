#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

// Every call that differs between operating systems.
namespace motes::platform {

std::string cpu_name();

// The cores that this process may use, by its affinity and its container's quota.
int usable_cores();

// Main memory that can be had without swapping, within the container's and the process's limits.
std::uint64_t available_memory();

// Asks for large pages, where they must be asked for. Copies and streaming loops then miss the TLB far less.
void prefer_large_pages(void* data, std::size_t bytes);

// The largest cache of the CPU, or 0 if unknown.
std::uint64_t cpu_cache_bytes();

bool has_display();
bool is_terminal(std::FILE* stream);
int process_id();

// Empty counts as unset.
std::optional<std::string> environment(const char* name);

// Pushes a file's data to the disk; false, with errno set, if that fails.
bool sync_to_disk(std::FILE* file);

// Replaces this process by itself with more variables, for settings that libraries read as they load.
// A null value removes one. Returns only where that cannot be done.
using Variable = std::pair<const char*, const char*>;
void restart_with(std::span<const Variable> variables, char** argv);

// Where this user's settings belong. Nothing if the user has no home.
std::optional<std::filesystem::path> settings_folder();

// Another program, found on the PATH and started without a shell, that reads what is written to it.
class Child {
 public:
  // Throws std::system_error.
  explicit Child(std::vector<std::string> words);
  ~Child() { finish(); }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // False if it has stopped reading.
  [[nodiscard]] bool write(std::span<const std::uint8_t> bytes) const;

  // Ends its input and waits. Its exit status, or -1.
  int finish();

 private:
  std::intptr_t process_ = -1;
  int input_ = -1;
};

// A library opened at run time, by its name on Unix or on Windows. It may be missing.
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

// The limits in a control group's folder and in those above it, up to `root`.
struct ContainerLimits {
  std::optional<double> cores;
  std::optional<std::uint64_t> free_memory;
};
ContainerLimits read_container_limits(const std::filesystem::path& root, const std::filesystem::path& group);

}  // namespace motes::platform
