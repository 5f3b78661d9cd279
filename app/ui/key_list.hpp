#pragma once

#include <string_view>
#include <vector>

namespace motes::ui {

// What decides whether a key does anything.
struct KeyConditions {
  bool kiosk = false;
  bool has_gpu = false;
  bool has_window = false;  // as opposed to a browser
  bool has_container = false;
  bool can_rewind = false;
  bool racing = false;
  bool has_command_key = false;  // on macOS it takes the place of Ctrl
};

struct KeyHelp {
  std::string_view keys;
  std::string_view action;
};

std::vector<KeyHelp> working_keys(const KeyConditions& conditions);

// A panel, centred on `middle`.
void build_key_list(const KeyConditions& conditions, float middle);

}  // namespace motes::ui
