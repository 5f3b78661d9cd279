#include "sim/touch.hpp"

#include <algorithm>
#include <mutex>

#include "sim/cpu/parallel.hpp"

namespace motes {
namespace {

template <class T>
void apply_in(const StepContext& context, const Hand& hand) {
  const Setup& setup = context.setup;
  const double speed = 3 * setup.scene->look.typical_speed();
  double outwards = 0;
  if (hand.action != Hand::Action::stir) outwards = hand.action == Hand::Action::attract ? -speed : 2 * speed;
  // It takes hold in a tenth of a second at the scene's own pace.
  const double frames = setup.step_length() / (setup.scene->parameters["dt"] * setup.scene->steps_per_frame);
  const Touch<T> touch{cast<T>(hand.ray.origin),
                       cast<T>(hand.ray.direction),
                       T(1 / hand.radius),
                       T(outwards),
                       T(hand.action == Hand::Action::stir ? 1.5 * speed : 0),
                       T(1 - std::exp(-frames / 6))};
  const Task task{Stage::kernel, "hand",
                  Work{.bytes = 3.0 * sizeof(T), .flops = 23} * static_cast<double>(context.state.count)};
  if constexpr (MOTES_CUDA != 0) {
    if (context.gpu != nullptr) {
      cuda::touch_all(context, task, touch);
      return;
    }
  }
  const Particles<T> particles = context.state.particles<T>();
  const RecordRange all{0, context.state.count};
  cpu::for_each_particle(
      context, task, {&all, 1}, cpu::worth_waking,
      [&](std::int64_t i, DrawRecord* /*record*/) { touch(particles.position, particles.velocity, i); });
}

template <class Key>
std::uint64_t least_key(const StepContext& context, const Key& key) {
  if constexpr (MOTES_CUDA != 0) {
    if (context.gpu != nullptr) return cuda::least_key<Key>(context, key);
  }
  std::uint64_t least = UINT64_MAX;
  std::mutex guard;
  cpu::for_shares(context.setup.path.threads, 0, context.state.count, cpu::worth_waking,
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
  return least_key(context,
                   PickKey<T>{context.state.particles<T>().position, ray, context.setup.resolution().radius});
}

}  // namespace

void apply_hand(const StepContext& context, const Hand& hand) {
  if (hand.action == Hand::Action::none) return;
  (context.setup.precision == Precision::f64 ? apply_in<double> : apply_in<float>)(context, hand);
}

void apply_tint(const StepContext& context, RecordRanges ranges, const Tint& tint) {
  if constexpr (MOTES_CUDA != 0) {
    if (context.gpu != nullptr) {
      cuda::tint_all(context, ranges, tint);
      return;
    }
  }
  cpu::for_each_particle(context, paint_task(context), ranges, cpu::worth_waking, tint);
}

std::optional<std::int64_t> pick_particle(const StepContext& context, const Ray& ray) {
  const std::uint64_t key =
      (context.setup.precision == Precision::f64 ? pick_in<double> : pick_in<float>)(context, ray);
  if (key == UINT64_MAX) return std::nullopt;
  auto id = static_cast<std::uint32_t>(key);
  if (const std::uint32_t* const ids = context.state.particles<float>().id)
    copy_bytes(&id, Space::pageable, ids + id, context.state.space(), sizeof id);
  return id;
}

bool positions_are_finite(const StepContext& context) {
  return (context.setup.precision == Precision::f64
              ? least_key(context, LostKey<double>{context.state.particles<double>().position})
              : least_key(context, LostKey<float>{context.state.particles<float>().position})) == UINT64_MAX;
}

std::int64_t place_of_particle(const StepContext& context, std::int64_t id) {
  const std::uint32_t* const ids = context.state.particles<float>().id;
  return ids == nullptr
             ? id
             : static_cast<std::int64_t>(least_key(context, IdKey{ids, static_cast<std::uint32_t>(id)}));
}

}  // namespace motes
