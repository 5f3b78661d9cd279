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

// Writes beside the target and renames on `commit`, so that a failure or a kill leaves the old file whole.
// Make it before long work: a path that cannot be written is then refused at once, with an InputError.
class AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& path);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  void write(std::string_view bytes);
  void commit();

  // For another program to write in place of `write`.
  [[nodiscard]] const std::filesystem::path& draft() const { return temporary_.empty() ? target_ : temporary_; }
  void commit_draft();

 private:
  void open();
  void discard() noexcept;
  [[noreturn]] void fail() const;

  std::filesystem::path target_;
  std::filesystem::path temporary_;  // empty when the target is a device or a pipe, which is written directly
  std::unique_ptr<std::FILE, CloseFile> file_;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

// STEM-0001 or the next number that is free with all the extensions, and the first of those.
std::filesystem::path unused_name(std::string_view stem, std::initializer_list<std::string_view> extensions);

}  // namespace motes
