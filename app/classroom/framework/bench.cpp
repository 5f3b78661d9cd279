#include "app/classroom/framework/bench.hpp"

#include <cmath>

#include "app/lab/sampler.hpp"
#include "sim/scenes/catalogue.hpp"

namespace motes {

void Bench::add(int figure, std::string series, double x, Estimate y) {
  readings.points.push_back(
      {figure, std::move(series), x, y.value, on_gpu && !readings.software, y.uncertainty});
}

void Bench::check_cancelled() const {
  if (!services.keep_running()) throw LessonCancelled();
}

Estimate Bench::median_ms(const Sample& sample, double budget_ms) const {
  // A launch takes microseconds, and its jitter comes in bursts that a few more rounds outlast.
  const int max_rounds = on_gpu ? 8 : 1;
  if (on_gpu) open_gpu()->raise_clocks();
  std::vector<double> samples;
  for (int round = 0; round < max_rounds && (round == 0 || median_uncertainty(samples) > 0.1); ++round) {
    Sampler sampler(budget_ms);
    check_cancelled();
    while (!sampler.done()) {
      double ms = 0;
      int repeats = 0;
      const double begin_ms = now_ms();
      for (; repeats == 0 || now_ms() - begin_ms < Sampler::min_batch_ms(); ++repeats) ms += sample();
      const double cost_ms = now_ms() - begin_ms;
      sampler.offer(ms / repeats, cost_ms);
      if (cost_ms > 100) check_cancelled();  // it may evict caches, which only short samples would notice
    }
    samples.insert(samples.end(), sampler.samples().begin(), sampler.samples().end());
  }
  return Estimate::median_of(samples);
}

SimulationConfig Bench::config(std::string_view scene, std::int64_t count, Backend on) const {
  return make_config(find_scene(builtin_scenes(), scene), count, machine.on(on, {.threads = machine.threads}));
}

Estimate Bench::step_ms(Simulation& simulation) const {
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

void require_correct(bool correct, std::string_view variant) {
  if (!correct)
    throw std::runtime_error(std::string(variant) + " gave a wrong answer, so its timing is meaningless");
}

bool close_to(double value, double expected, double tolerance) {
  return std::abs(value - expected) <= tolerance * std::abs(expected);
}

}  // namespace motes
