#pragma once

#include <fstream>

#include "app/ui/overlay.hpp"

namespace motes::ui {

// For the tests that drive the real window: if MOTES_STATUS_LOG names a file, a line of JSON for every frame.
class StatusLog {
 public:
  StatusLog();

  void write(Application& app, const Overlay& overlay);

 private:
  std::ofstream file_;
  std::int64_t frame_ = 0;
};

}  // namespace motes::ui
