#pragma once

#include <atomic>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "sim/core/draw_record.hpp"
#include "sim/core/outline.hpp"
#include "sim/core/paint.hpp"
#include "sim/core/scene.hpp"
#include "sim/core/state.hpp"
#include "sim/core/timeline.hpp"
#include "sim/core/touch.hpp"

namespace motes {

class GpuQueue;

// Lets another thread watch and stop long work.
class Control {
 public:
  // Work that changes particles in place cannot be undone. It finishes the first `keep` and drops the rest.
  void cancel(std::int64_t keep = 0) {
    keep_ = keep;
    cancel_at_ms_ = 0;
  }
  void cancel_after(double ms) { cancel_at_ms_ = now_ms() + ms; }
  void reset() {
    cancel_at_ms_ = never;
    keep_ = 0;
    progress_ = 0;
  }

  [[nodiscard]] bool cancelled() const {
    const double at = cancel_at_ms_;
    return at != never && now_ms() >= at;
  }
  [[nodiscard]] bool may_drop_from(std::int64_t index) const { return cancelled() && index >= keep_; }

  void report(std::int64_t done, std::int64_t total) {
    progress_.store(static_cast<double>(done) / static_cast<double>(total), std::memory_order_relaxed);
  }
  [[nodiscard]] double progress() const { return progress_; }

 private:
  static constexpr double never = std::numeric_limits<double>::infinity();

  std::atomic<double> cancel_at_ms_ = never;
  std::atomic<std::int64_t> keep_ = 0;
  std::atomic<double> progress_ = 0;
};

// What the user changes from frame to frame, at no cost to the set-up.
struct Steering {
  Paint paint = Paint::scene;
  Hand hand;
};

struct StepContext {
  const Setup& setup;
  State& state;
  Timeline& timeline;
  Control& control;
  GpuQueue* gpu;  // null on the CPU
  Paint paint;
};

// One model's loops on one processor. It owns only scratch, so a new one can take over any state.
// GPU steppers queue their work; the caller waits for it.
class Stepper {
 public:
  Stepper() = default;
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  virtual ~Stepper() = default;

  // Makes particles [state.count, setup.count), raising state.count as far as it gets before a cancellation.
  virtual void generate(const StepContext& context) = 0;

  // The particles or the parameters were changed from outside.
  virtual void invalidate() {}

  // Allocates scratch and computes what the first step needs. False if cancelled.
  virtual bool prime(const StepContext& /*context*/) { return true; }

  // The stages before integration, which leave the state alone. False if cancelled.
  virtual bool prepare(const StepContext& /*context*/) { return true; }

  // Advances the particles and packs their records. `ranges` cover them all, in order.
  virtual void integrate(const StepContext& context, RecordRanges ranges) = 0;

  virtual void pack(const StepContext& context, RecordRanges ranges) = 0;

  // Recolours records that have just been packed, by `context.paint`.
  virtual void paint(const StepContext& context, RecordRanges ranges) = 0;

  [[nodiscard]] virtual Outline outline(const StepContext& /*context*/) const { return {}; }

  // What the model computes at the present positions, by id. Empty if cancelled, or if it has none to give.
  virtual std::vector<Vec3d> accelerations(const StepContext& /*context*/) { return {}; }

  [[nodiscard]] virtual std::size_t scratch_bytes() const { return 0; }

  // On the GPU: the share of a multiprocessor's warps that the last step's main kernel could fill.
  [[nodiscard]] virtual std::optional<double> occupancy() const { return std::nullopt; }
};

template <class T, class Own>
Painter<T, Own> make_painter(const StepContext& context, const Workers& workers, const Own& own) {
  return {context.paint, context.state.particles<T>().velocity, T(context.setup.scene->look.typical_speed()),
          workers, own};
}

inline Task paint_task(const StepContext& context) {
  return {
      Stage::kernel, "colour", {.bytes = 2.0 * sizeof(DrawRecord) * static_cast<double>(context.state.count)}};
}

// The nearest to `wanted` that means something for a set-up.
Paint workable_paint(Paint wanted, const Setup& setup);

// For models that sort, whose indices have 32 bits: half the bytes to move.
inline constexpr std::int64_t most_sortable = 2'000'000'000;

using MakeStepper = std::unique_ptr<Stepper> (*)(const Setup&);

struct Model {
  std::string_view name;
  std::string_view family;  // the models of one family run each other's scenes
  std::span<const ParameterSpec> parameters;
  std::span<const std::string_view> scenes;  // TOML files in its folder; the first is its default
  Columns columns = {};
  bool has_cells = false;       // for Stepper::outline
  bool grows_in_place = false;  // otherwise a new count restarts the scene
  int scratch_numbers = 0;      // a particle, in the state's precision
  double cost_exponent = 1;     // a step's time grows as this power of the count
  double count_per_core = 0;    // what one core, or one of a GPU's multiprocessors, steps in a few milliseconds
  double count_per_multiprocessor = 0;
  std::int64_t most_particles = std::numeric_limits<std::int64_t>::max();
  Resolution (*resolve)(const Setup&) = nullptr;
  MakeStepper make_cpu = nullptr;
  MakeStepper make_gpu = nullptr;
};

// Makes a Kind<Before..., float> or a Kind<Before..., double>.
template <template <class...> class Kind, class... Before>
std::unique_ptr<Stepper> make_in_precision(const Setup& setup) {
  if (setup.precision == Precision::f64) return std::make_unique<Kind<Before..., double>>();
  return std::make_unique<Kind<Before..., float>>();
}

// A model's GPU factory exists only in builds with CUDA.
#if MOTES_CUDA
#define MOTES_IF_CUDA(factory) factory
#else
#define MOTES_IF_CUDA(factory) nullptr
#endif

}  // namespace motes
