#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/ui/theme.hpp"

namespace motes::ui {

// Whole decades that hold the values given to it.
struct LogAxis {
  double low;
  double high;
  std::string (*label)(double);

  void include(double value);
};

std::string count_label(double count);
std::string ms_label(double ms);

// Runs `contents` inside an ImPlot with two logarithmic axes.
void log_plot(const char* id, float height, const LogAxis& x, const LogAxis& y,
              const std::function<void()>& contents);

enum class Marker : std::uint8_t { none, hollow, filled };

struct Line {
  std::string label;  // from "##" on it is not shown, and a label that starts so has no legend entry
  ImU32 colour;
  float weight;  // in pixels, at a scale of 1
  Marker marker;
  std::vector<double> xs = {};
  std::vector<double> ys = {};

  void add(double x, double y) {
    xs.push_back(x);
    ys.push_back(y);
  }
  void plot() const;
};

// Small text beside a point of the current plot, kept inside it.
void plot_note(double x, double y, ImVec2 offset_in_em, const std::string& words, ImU32 colour);

}  // namespace motes::ui
