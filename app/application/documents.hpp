#pragma once

#include <future>

#include "app/loop/frame_loop.hpp"
#include "sim/io/table_layout.hpp"
#include "sim/scenes/open.hpp"
#include "sim/scenes/unit_systems.hpp"

namespace motes {

// The user's files in a live loop: opened in the background, watched for edits, and saved between steps.
// A file that cannot be used gives a notice, and leaves the running scene alone.
class Documents {
 public:
  struct Document {
    std::filesystem::path path;
    OpenOptions options;
    OpenedFile opened = {};
  };

  // A table whose columns the user must name.
  struct Question {
    std::filesystem::path path;
    AmbiguousColumns::Rows rows;
    OpenOptions options;
  };

  explicit Documents(FrameLoop& loop) : loop_(&loop) {}
  ~Documents() { cancel(); }
  Documents(const Documents&) = delete;
  Documents& operator=(const Documents&) = delete;

  std::optional<Question> question;

  // One that the loop was started with.
  void adopt(Document document);

  void open(const std::filesystem::path& path, const OpenOptions& options = {});
  void cancel();

  // Reads the particles again, so that the step suits the new G.
  void choose_units(const UnitSystem& system);

  void save(const std::filesystem::path& path);

  // Once a frame.
  void update(double now_ms);

  // The share that has been read, while a file is being opened.
  [[nodiscard]] std::optional<double> progress() const;

  [[nodiscard]] const Document* last() const { return current_ ? &*current_ : nullptr; }

  // If it is what runs.
  [[nodiscard]] const Document* running() const;

  // Why the last edit of the running scene's file was refused, if it was.
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  using Stamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;

  static Stamp stamp_of(const std::filesystem::path& path);
  void finish_opening();
  void start_running();

  FrameLoop* loop_;
  std::optional<Document> current_;
  Stamp stamp_;
  double watched_ms_ = 0;
  std::string problem_;

  Document coming_;
  Stamp coming_stamp_;
  bool reloading_ = false;
  std::atomic<double> share_ = 0;
  std::atomic<bool> cancelled_ = false;
  std::future<OpenedFile> opening_;
};

}  // namespace motes
