#pragma once

#include "app/application/documents.hpp"
#include "app/application/recording.hpp"
#include "app/application/settings.hpp"
#include "app/application/tour.hpp"
#include "app/classroom/lecture.hpp"

namespace motes {

// What turns a frame loop into a demonstration. The overlay works it.
struct Show {
  Show(FrameLoop& loop, Settings& remembered, bool is_kiosk)
      : settings(remembered),
        kiosk(is_kiosk),
        holder(loop),
        tour(loop, holder, builtin_scenes(), is_kiosk),
        recording(loop),
        lecture(loop),
        documents(loop) {}

  Settings& settings;
  bool kiosk;             // nobody may quit, or touch a file
  bool relaunch = false;  // the user wants the GPU back
  RateHolder holder;
  Tour tour;
  Recording recording;
  Lecture lecture;
  Documents documents;
};

}  // namespace motes
