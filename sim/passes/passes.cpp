#include "sim/passes/passes.hpp"

#include <algorithm>
#include <mutex>

#include "sim/cpu/parallel.hpp"

namespace motes {
namespace {

template <class T>
void apply_in(const StepContext& context, const MouseForce& mouse_force) {
  const SimulationConfig& config = context.config;
  const double speed = 3 * config.scene->physics.typical_speed;
  double outwards = 0;
  if (mouse_force.action != MouseForce::Action::stir)
    outwards = mouse_force.action == MouseForce::Action::attract ? -speed : 2 * speed;
  // It takes hold in a tenth of a second at the scene's own pace.
  const double frames =
      config.step_length() / (config.scene->physics.parameters["dt"] * config.scene->physics.steps_per_frame);
  const MouseImpulse<T> impulse{cast<T>(mouse_force.ray.origin),
                                cast<T>(mouse_force.ray.direction),
                                T(1 / mouse_force.radius),
                                T(outwards),
                                T(mouse_force.action == MouseForce::Action::stir ? 1.5 * speed : 0),
                                T(1 - std::exp(-frames / 6))};
  const Task task{Stage::kernel, "hand",
                  Work{.bytes = 3.0 * sizeof(T), .flops = 23} * static_cast<double>(context.state.count)};
  if constexpr (MOTES_CUDA != 0) {
    if (context.gpu != nullptr) {
      cuda::apply_impulse(context, task, impulse);
      return;
    }
  }
  const Particles<T> particles = context.state.particles<T>();
  const VertexRange all{0, context.state.count};
  cpu::for_each_particle(
      context, task, {&all, 1}, cpu::worth_waking,
      [&](std::int64_t i, ParticleVertex* /*vertex*/) { impulse(particles.position, particles.velocity, i); });
}

template <class Key>
std::uint64_t argmin(const StepContext& context, const Key& key) {
  if constexpr (MOTES_CUDA != 0) {
    if (context.gpu != nullptr) return cuda::argmin<Key>(context, key);
  }
  std::uint64_t least = UINT64_MAX;
  std::mutex guard;
  cpu::for_shares(context.config.execution.threads, 0, context.state.count, cpu::worth_waking,
                  [&](std::int64_t begin, std::int64_t end) {
                    std::uint64_t own = UINT64_MAX;
                    for (std::int64_t i = begin; i < end; ++i) own = std::min(own, key(i));
                    const std::scoped_lock lock(guard);
                    least = std::min(least, own);
                  });
  return least;
}

template <class T>
std::uint64_t pick_in(const StepContext& context, const Ray& ray) {
  return argmin(context,
                PickKey<T>{context.state.particles<T>().position, ray, context.config.resolution().radius});
}

}  // namespace

void apply_mouse_force(const StepContext& context, const MouseForce& mouse_force) {
  if (mouse_force.action == MouseForce::Action::none) return;
  (context.config.precision == Precision::f64 ? apply_in<double> : apply_in<float>)(context, mouse_force);
}

void apply_file_colours(const StepContext& context, VertexRanges ranges, const FileColours& colours) {
  if constexpr (MOTES_CUDA != 0) {
    if (context.gpu != nullptr) {
      cuda::write_file_colours(context, ranges, colours);
      return;
    }
  }
  cpu::for_each_particle(context, recolour_task(context), ranges, cpu::worth_waking, colours);
}

std::optional<std::int64_t> pick_particle(const StepContext& context, const Ray& ray) {
  const std::uint64_t key =
      (context.config.precision == Precision::f64 ? pick_in<double> : pick_in<float>)(context, ray);
  if (key == UINT64_MAX) return std::nullopt;
  auto id = static_cast<std::uint32_t>(key);
  if (const std::uint32_t* const ids = context.state.particles<float>().id)
    copy_bytes(&id, MemorySpace::pageable, ids + id, context.state.space(), sizeof id);
  return id;
}

bool positions_are_finite(const StepContext& context) {
  return (context.config.precision == Precision::f64
              ? argmin(context, NotFiniteKey<double>{context.state.particles<double>().position})
              : argmin(context, NotFiniteKey<float>{context.state.particles<float>().position})) == UINT64_MAX;
}

std::int64_t index_of_particle(const StepContext& context, std::int64_t id) {
  const std::uint32_t* const ids = context.state.particles<float>().id;
  return ids == nullptr
             ? id
             : static_cast<std::int64_t>(argmin(context, IdKey{ids, static_cast<std::uint32_t>(id)}));
}

}  // namespace motes
