#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "app/lab/sweep_plan.hpp"
#include "app/loop/viewer.hpp"
#include "app/runner/capabilities.hpp"

namespace motes::cli {

enum class Command : std::uint8_t {
  window,
  run,
  render,
  sweep,
  report,
  ceilings,
  scenes,
  doctor,
  lesson,
  info
};

// The command line, with its values checked one by one.
struct Options {
  Command command = Command::window;
  char** argv = nullptr;

  std::optional<std::string> file;
  std::string columns;
  std::optional<std::string> scene;
  ModelPointer model;
  std::optional<std::int64_t> count;
  std::optional<Backend> backend;  // nothing for auto
  std::optional<int> threads;
  std::optional<int> device;
  Transfer transfer = Transfer::interop;
  std::optional<Precision> precision;
  std::vector<std::string> settings;
  std::optional<std::uint64_t> seed;
  Disabled disabled;

  std::int64_t steps = 100;
  std::optional<double> seconds;  // ends the steps early
  std::optional<std::int64_t> frames;
  std::int64_t skipped_frames = 0;
  View view;
  double zoom = 1;
  bool hold_rate = false;
  bool tour = false;
  bool kiosk = false;
  bool fullscreen = false;
  gl::Size size;  // empty for the command's default
  bool overlay = false;
  bool check_forces = false;
  bool json = false;
  std::optional<std::string> save;
  std::optional<std::int64_t> every;
  std::optional<std::string> output;
  std::optional<std::string> trace;

  std::optional<std::string> lesson;
  std::optional<std::string> child_output;

  SweepRequest sweep;
  bool describes_sweep = false;  // some option says what to measure
  bool resume = false;
  bool recording = false;
  std::vector<std::string> sweep_files;
  std::optional<std::string> csv;
  std::optional<std::string> report;
};

// Nothing if the help or the version was asked for, and printed. Throws InputError.
std::optional<Options> parse_options(int argc, char** argv);

}  // namespace motes::cli
