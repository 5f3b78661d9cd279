#pragma once

#include "app/serve/browser_backend.hpp"
#include "app/serve/routes.hpp"
#include "app/serve/streamer.hpp"
#include "app/ui/overlay.hpp"
#include "app/ui/status_log.hpp"

namespace motes::serve {

// Runs an application for browsers: it takes their input, sends them its frames, and rests while nobody is
// watching.
class ServedApplication {
 public:
  ServedApplication(Application& app, HeadlessSurface& surface, Routes& routes);

  // One frame, or a short wait for a viewer.
  void tick();

 private:
  [[nodiscard]] bool has_work() const;
  void publish_status();

  Application* app_;
  Routes* routes_;
  BrowserBackend backend_;
  ui::Overlay overlay_;
  ui::StatusLog log_;
  Streamer streamer_;
  std::optional<SimulationRunner::Suspension> rest_;
  std::int64_t frame_ = 0;
};

}  // namespace motes::serve
