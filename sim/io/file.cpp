#include "sim/io/file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <optional>

#include "sim/base/error.hpp"
#include "sim/base/platform.hpp"
#include "sim/base/text.hpp"

namespace motes {
namespace {

namespace fs = std::filesystem;

std::string failure(std::string_view verb, const fs::path& path, int error = errno) {
  return fmt::format("cannot {} {}: {}", verb, quote(path.string()), std::generic_category().message(error));
}

// If `path` leads to one of this process's file descriptors, as /dev/stdout does, its entry in the folder of
// descriptors. That entry links to the file behind the descriptor, so links are followed one at a time.
std::optional<fs::path> descriptor_entry(fs::path path) {
  std::error_code error;
  for (int links = 0; links < 40; ++links) {
    const fs::path folder = fs::canonical(fs::absolute(path, error).parent_path(), error);
    if (error) break;
    path = folder / path.filename();
    if (folder == fs::canonical("/dev/fd", error) || folder == fs::canonical("/proc/self/fd", error))
      return path;
    path = folder / fs::read_symlink(path, error);
    if (error) break;
  }
  return std::nullopt;
}

// stdout or stderr if `path` names it, or another descriptor of the same file. Opening the path again would
// give a second file offset, and the program's own output would then overwrite what was saved.
std::FILE* standard_stream(const fs::path& path) {
  const std::optional<fs::path> entry = descriptor_entry(path);
  if (!entry) return nullptr;
  if (entry->filename() == "2") return stderr;
  std::error_code unknown;
  if (entry->filename() == "1" || fs::equivalent(*entry, entry->parent_path() / "1", unknown)) return stdout;
  return fs::equivalent(*entry, entry->parent_path() / "2", unknown) ? stderr : nullptr;
}

}  // namespace

bool is_stream(const fs::path& path) {
  std::error_code absent;
  return fs::is_other(path, absent) || descriptor_entry(path);
}

bool is_standard_output(const fs::path& path) {
  return standard_stream(path) == stdout;
}

std::string read_file(const fs::path& path) {
  const std::unique_ptr<std::FILE, CloseFile> file(platform::open_file(path, "rb"));
  if (!file) throw InputError(failure("read", path));
  std::string bytes;
  std::error_code no_size;
  if (const auto size = fs::file_size(path, no_size); !no_size) bytes.reserve(size);
  std::array<char, 1 << 16> chunk{};
  while (std::feof(file.get()) == 0) {
    bytes.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
    if (std::ferror(file.get()) != 0) throw InputError(failure("read", path));
  }
  return bytes;
}

AtomicFile::AtomicFile(const fs::path& path) : target_(path) {
  std::error_code absent;
  const fs::file_status status = fs::status(path, absent);
  if (fs::is_directory(status) || !path.has_filename()) throw InputError(failure("write", path, EISDIR));
  if (const std::optional<fs::path> entry = descriptor_entry(path)) {
    // The entry's permissions are the mode in which the descriptor was opened.
    const fs::file_status mode = fs::symlink_status(*entry, absent);
    if (!fs::exists(mode) || (mode.permissions() & fs::perms::owner_write) == fs::perms::none)
      throw InputError(failure("write", path, EBADF));
    standard_ = standard_stream(path);
  }
  if (is_stream(path)) return;
  if (fs::is_regular_file(status)) target_ = fs::canonical(path);  // replace a link's target, not the link
  temporary_ =
      target_.parent_path() / fmt::format(".{}.{}.part", target_.filename().string(), platform::process_id());
  // Only test that it can be created, so that a kill during the work that follows leaves no file behind.
  open();
  discard();
}

AtomicFile::~AtomicFile() {
  discard();
}

std::FILE* AtomicFile::open() {
  if (standard_ != nullptr) return standard_;
  // Appending keeps what is already in a file to which a descriptor was redirected.
  if (!file_) file_.reset(platform::open_file(draft(), temporary_.empty() ? "ab" : "wb"));
  if (!file_) throw InputError(failure("write", target_));
  return file_.get();
}

void AtomicFile::discard() noexcept {
  file_.reset();
  std::error_code already_gone;
  if (!temporary_.empty()) fs::remove(temporary_, already_gone);
}

void AtomicFile::fail() const {
  throw std::runtime_error(failure("write", target_));
}

void AtomicFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), open()) != bytes.size()) fail();
}

void AtomicFile::commit() {
  if (std::fflush(open()) != 0 || (!temporary_.empty() && !platform::sync_to_disk(file_.get()))) fail();
  if (file_ && std::fclose(file_.release()) != 0) fail();
  if (temporary_.empty()) return;
  std::error_code error;
  if (const fs::file_status old = fs::status(target_, error); !error) {
    fs::permissions(temporary_, old.permissions(), error);  // not every file system has them
  }
  fs::rename(temporary_, target_, error);
  if (error) throw std::runtime_error(failure("write", target_, error.value()));
}

void AtomicFile::publish() {
  if (temporary_.empty()) {
    if (std::fflush(open()) != 0) fail();
    return;
  }
  commit();
  temporary_.clear();
}

void AtomicFile::commit_draft() {
  if (temporary_.empty()) return;
  file_.reset(platform::open_file(draft(), "r+b"));
  if (!file_) fail();
  commit();
}

fs::path unused_name(std::string_view stem, std::initializer_list<std::string_view> extensions) {
  for (int number = 1;; ++number) {
    const auto name = [&](std::string_view extension) {
      return fmt::format("{}-{:04}{}", stem, number, extension);
    };
    if (std::ranges::none_of(extensions,
                             [&](std::string_view extension) { return fs::exists(name(extension)); }))
      return name(*extensions.begin());
  }
}

void write_file(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace motes
