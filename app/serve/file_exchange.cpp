#include "app/serve/file_exchange.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "app/classroom/exercises/exercise.hpp"
#include "app/serve/limits.hpp"
#include "sim/base/platform_server.hpp"
#include "sim/base/text.hpp"
#include "sim/io/file.hpp"

namespace motes::serve {
namespace {

namespace fs = std::filesystem;

void check_upload_name(const std::string& name) {
  if (name.empty() || name.size() > 200 || name.starts_with('.') ||
      name.find_first_of("/\\:\n") != std::string::npos || printable(name) != name)
    throw Refusal(400, quote(name) + " is not a plain file name of at most 200 bytes.");
  if (exercises::language_of(lower_case(name)))
    throw Refusal(403,
                  "Source code is never accepted from a browser. Name the file when you start `motes serve`.");
}

// RFC 8187's encoding, in which no name can end the header or its value.
std::string attachment_header(const std::string& name) {
  std::string header = "attachment; filename*=UTF-8''";
  for (const unsigned char byte : name) {
    const bool plain = byte < 128 && (std::isalnum(byte) != 0 || byte == '.' || byte == '-' || byte == '_');
    header += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return header;
}

}  // namespace

FileExchange::FileExchange(const std::optional<fs::path>& shared) {
  if (shared) access_ = FileAccess({*shared});  // to refuse it before there is a folder to remove
  folder_ = fs::canonical(platform::make_private_folder());
  access_ = FileAccess({shared.value_or(folder_), folder_});
}

FileExchange::~FileExchange() {
  std::error_code ignored;
  if (!kept_folder()) fs::remove_all(folder_, ignored);
}

std::optional<fs::path> FileExchange::kept_folder() {
  const auto is_temporary = [&](const Download& download) { return download.path.parent_path() == folder_; };
  return std::ranges::any_of(undelivered(), is_temporary) ? std::optional(folder_) : std::nullopt;
}

void FileExchange::reserve(const fs::path& path, std::uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  const bool only_copy = std::ranges::any_of(
      downloads_, [&](const Download& download) { return !download.delivered && download.path == path; });
  if (only_copy || std::ranges::count(arriving_, path) > 0)
    throw Refusal(409, "A file of that name is still being transferred.");
  std::uint64_t total = bytes;
  for (const auto& [other, size] : uploads_) total += other == path ? 0 : size;
  if (total > limits::all_uploads_bytes ||
      (uploads_.size() >= limits::uploaded_files && !uploads_.contains(path))) {
    throw Refusal(413, fmt::format("One run of the server takes at most {} files and {} GiB.",
                                   limits::uploaded_files, limits::all_uploads_bytes >> 30));
  }
  uploads_[path] = bytes;
  arriving_.push_back(path);
}

void FileExchange::upload(const std::string& name, std::uint64_t bytes, const BodyReader& read, bool open) {
  check_upload_name(name);
  if (bytes > limits::upload_bytes)
    throw Refusal(413, fmt::format("An upload may have at most {} MiB. Use --files for a larger file.",
                                   limits::upload_bytes >> 20));
  const fs::path path = folder_ / name;
  reserve(path, bytes);
  try {
    AtomicFile file(path);
    if (!read([&](std::string_view piece) { file.write(piece); }))
      throw Refusal(400, "The upload was cut short.");
    file.commit();
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    std::erase(arriving_, path);
    std::error_code absent;
    uploads_[path] = fs::file_size(path, absent);
    if (absent) uploads_.erase(path);
    throw;
  }
  const std::scoped_lock lock(mutex_);
  std::erase(arriving_, path);
  if (open && std::ranges::count(dropped_, path.string()) == 0) dropped_.push_back(path.string());
}

std::vector<std::string> FileExchange::take_dropped() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(dropped_, {});
}

void FileExchange::offer(const fs::path& path) {
  const std::scoped_lock lock(mutex_);
  for (Download& earlier : downloads_) earlier.delivered = earlier.delivered || earlier.path == path;
  downloads_.push_back({downloads_.size(), path});
}

std::vector<FileExchange::Download> FileExchange::undelivered() {
  const std::scoped_lock lock(mutex_);
  std::vector<Download> waiting;
  std::ranges::copy_if(downloads_, std::back_inserter(waiting),
                       [](const Download& download) { return !download.delivered; });
  return waiting;
}

Response FileExchange::download(std::size_t id) {
  const std::scoped_lock lock(mutex_);
  std::error_code absent;
  if (id >= downloads_.size() || !access_.allows(downloads_[id].path) ||
      !fs::is_regular_file(downloads_[id].path, absent))
    throw Refusal(404, "There is no such file.");
  const fs::path& path = downloads_[id].path;
  return {.content_type = "application/octet-stream",
          .file = path,
          .headers = {{"Content-Disposition", attachment_header(path.filename().string())}},
          .on_sent = [this, id](bool whole) {
            const std::scoped_lock later(mutex_);
            if (whole) downloads_[id].delivered = true;
          }};
}

}  // namespace motes::serve
