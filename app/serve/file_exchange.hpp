#pragma once

#include <mutex>
#include <vector>

#include "app/serve/http.hpp"
#include "sim/io/file_access.hpp"

namespace motes::serve {

// The files that go between the controlling browser and the server. Uploads go into a private temporary
// folder, and so do saved files unless a folder is shared. Thread-safe.
class FileExchange {
 public:
  // Throws InputError if `shared` is not a folder.
  explicit FileExchange(const std::optional<std::filesystem::path>& shared);
  ~FileExchange();
  FileExchange(const FileExchange&) = delete;
  FileExchange& operator=(const FileExchange&) = delete;

  [[nodiscard]] const FileAccess& access() const { return access_; }

  // Stores a file, and with `open` adds it to the dropped ones. Throws Refusal.
  void upload(const std::string& name, std::uint64_t bytes, const BodyReader& read, bool open);
  std::vector<std::string> take_dropped();

  struct Download {
    std::size_t id;
    std::filesystem::path path;
    bool delivered = false;
  };

  // Makes a saved file available for download.
  void offer(const std::filesystem::path& path);
  std::vector<Download> undelivered();

  // Throws Refusal.
  Response download(std::size_t id);

  // The temporary folder, if it holds the only copy of a saved file. It is then not removed.
  std::optional<std::filesystem::path> kept_folder();

 private:
  void reserve(const std::filesystem::path& path, std::uint64_t bytes);

  std::filesystem::path folder_;
  FileAccess access_;
  std::mutex mutex_;
  std::map<std::filesystem::path, std::uint64_t> uploads_;  // their sizes
  std::vector<std::filesystem::path> arriving_;
  std::vector<std::string> dropped_;
  std::vector<Download> downloads_;
};

}  // namespace motes::serve
