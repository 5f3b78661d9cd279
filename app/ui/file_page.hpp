#pragma once

#include "app/show/documents.hpp"
#include "app/ui/widgets.hpp"

namespace motes::ui {

// Choosing a file to open, or a name to save under.
class FilePage {
 public:
  enum class Mode : std::uint8_t { closed, open, save };

  FilePage(FrameLoop& loop, Documents& documents, Landmarks& landmarks)
      : loop_(&loop), documents_(&documents), landmarks_(&landmarks) {}

  void show(Mode mode);
  [[nodiscard]] bool is_open() const { return mode_ != Mode::closed; }
  void build();

 private:
  struct Entry {
    std::string name;
    bool is_folder;
    std::uintmax_t bytes;
  };

  void enter(const std::filesystem::path& folder);
  void list_entries(float height);
  void choose_format();
  void name_and_confirm();
  void confirm();

  FrameLoop* loop_;
  Documents* documents_;
  Landmarks* landmarks_;
  Mode mode_ = Mode::closed;
  std::filesystem::path folder_;
  std::vector<Entry> entries_;
  std::string problem_;
  std::string name_;
  std::filesystem::path replacing_;  // the user has been asked about it
  bool focus_name_ = false;
};

}  // namespace motes::ui
