#include "app/classroom/bench.hpp"

#include <cmath>

#include "app/lab/sampler.hpp"
#include "sim/scenes/catalogue.hpp"

namespace motes {

void Bench::add(int figure, std::string series, double x, double y) {
  readings.points.push_back({figure, std::move(series), x, y, on_gpu});
}

void Bench::pause() const {
  if (!services.go_on()) throw LessonCancelled();
}

double Bench::median_ms(const Sample& sample, double budget_ms) const {
  Sampler sampler(budget_ms);
  pause();
  while (!sampler.done()) {
    double ms = 0;
    const double cost_ms = wall_ms([&] { ms = sample(); });
    sampler.offer(ms, cost_ms);
    if (cost_ms > 100) pause();  // beside samples this long, the cooled caches do not matter
  }
  return median(sampler.samples());
}

SimulationConfig Bench::config(std::string_view scene, std::int64_t count, Backend backend) const {
  return make_config(find_scene(builtin_scenes(), scene), count,
                     {.backend = backend, .threads = machine.threads, .device = device});
}

double Bench::step_ms(Simulation& simulation) const {
  simulation.prime();
  return median_ms([&] {
    simulation.timeline().take();
    return wall_ms([&] { simulation.step(); });
  });
}

double wall_ms(const std::function<void()>& work) {
  const double begin = now_ms();
  work();
  return now_ms() - begin;
}

void require_right(bool right, std::string_view variant) {
  if (!right)
    throw std::runtime_error(std::string(variant) + " gave a wrong answer, so its time does not count");
}

bool close_to(double value, double expected, double tolerance) {
  return std::abs(value - expected) <= tolerance * std::abs(expected);
}

}  // namespace motes
