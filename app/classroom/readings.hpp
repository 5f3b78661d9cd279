#pragma once

#include <map>
#include <string>
#include <vector>

#include "app/metrics/curve.hpp"

namespace motes {

// A series whose name starts so is measured wrongly on purpose, and is marked wherever it appears.
inline constexpr std::string_view wrong_prefix = "wrong: ";

struct Reading {
  int figure = 0;
  std::string series;
  double x = 0;  // in a timeline, x and y are a span's begin and end
  double y = 0;
  bool on_gpu = false;

  bool operator==(const Reading&) const = default;
};

// What a lesson measured on one machine.
struct Readings {
  std::string machine;
  std::vector<Reading> points;
  std::map<std::string, double> facts;  // figures for the explanation that are not plotted
  std::vector<std::string> printed;     // lines to show as they are

  [[nodiscard]] bool has(std::string_view series) const;

  // These throw if the series is missing.
  [[nodiscard]] double first(std::string_view series) const { return curve(series).points.at(0).kernel_ms; }
  [[nodiscard]] double last(std::string_view series) const;
  [[nodiscard]] double at(std::string_view series, double x) const;

  // With y as both of its times, for the sweep's fits.
  [[nodiscard]] Curve curve(std::string_view series) const;

  bool operator==(const Readings&) const = default;
};

}  // namespace motes
