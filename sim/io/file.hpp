#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace motes {

struct CloseFile {
  void operator()(std::FILE* file) const noexcept { static_cast<void>(std::fclose(file)); }
};

// Throws InputError, naming the file and the cause.
std::string read_file(const std::filesystem::path& path);

// A pipe, a terminal, a device, or a descriptor such as /dev/stdout or /dev/fd/3, even one that is redirected
// to a regular file. AtomicFile writes to a stream directly and replaces nothing.
bool is_stream(const std::filesystem::path& path);

// A command that saves to its standard output should print nothing else there.
bool is_standard_output(const std::filesystem::path& path);

// Writes a temporary file next to the target and renames it on `commit`, so that the old file survives a
// failure or a kill. Construct it before long work: it throws InputError at once for an unwritable path.
class AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::string_view bytes);
  void commit();

  // For a log: commits or flushes what has been written so far. Later writes are appended to the file itself.
  void publish();

  // For a child process that writes the file itself: give it `draft()`, then call `commit_draft`.
  [[nodiscard]] const std::filesystem::path& draft() const { return temporary_.empty() ? target_ : temporary_; }
  void commit_draft();

 private:
  std::FILE* open();
  void discard() noexcept;
  [[noreturn]] void fail() const;

  std::filesystem::path target_;
  std::filesystem::path temporary_;  // empty when the target is a stream, which is written directly
  std::FILE* standard_ = nullptr;    // stdout or stderr, if the target is one of them
  std::unique_ptr<std::FILE, CloseFile> file_;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

// The first of STEM-0001, STEM-0002 ... that exists with none of the extensions, with the first extension
// added.
std::filesystem::path unused_name(std::string_view stem, std::initializer_list<std::string_view> extensions);

}  // namespace motes
