#pragma once

#include <functional>
#include <stdexcept>

#include "app/classroom/readings.hpp"
#include "sim/simulation/machine.hpp"

namespace motes {

struct LessonCancelled : std::runtime_error {
  LessonCancelled() : std::runtime_error("the lesson was cancelled") {}
};

// What a lesson may ask of the program around it.
struct BenchServices {
  std::function<bool()> go_on = [] { return true; };  // called between measurements, never during one

  // A step of the product's own, with its records brought to OpenGL. Nothing if that cannot be done here.
  std::function<std::optional<double>(const SimulationConfig&)> delivered_ms;

  // Runs the lesson's `in_child` in a fresh process, and returns the lines that it printed.
  std::function<std::vector<std::string>()> run_child;
};

// Where a lesson measures, by the sweep's rules: warm-up by duration, then the median of enough samples.
class Bench {
 public:
  using Sample = std::function<double()>;

  Bench(const Machine& on, int gpu_index, BenchServices with)
      : machine(on), device(gpu_index), services(std::move(with)) {}

  const Machine& machine;
  int device;
  BenchServices services;
  Readings readings;
  bool on_gpu = false;  // which part is running

  void add(int figure, std::string series, double x, double y);
  void add(int figure, std::string series, double y) { add(figure, std::move(series), 0, y); }

  // `sample` returns milliseconds.
  [[nodiscard]] double median_ms(const Sample& sample, double budget_ms = 80) const;

  // Throws LessonCancelled.
  void pause() const;

  // A built-in scene on this machine's processors.
  [[nodiscard]] SimulationConfig config(std::string_view scene, std::int64_t count, Backend backend) const;

  // A step's median wall time.
  double step_ms(Simulation& simulation) const;
};

// Work that is complete when it returns.
double wall_ms(const std::function<void()>& work);

// A fast wrong answer must not win: it ends the lesson.
void require_right(bool right, std::string_view variant);
bool close_to(double value, double expected, double tolerance = 1e-4);

}  // namespace motes
