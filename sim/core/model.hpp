#pragma once

#include <atomic>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/base/timeline.hpp"
#include "sim/core/colouring.hpp"
#include "sim/core/mouse_force.hpp"
#include "sim/core/outline.hpp"
#include "sim/core/particle_vertex.hpp"
#include "sim/core/scene.hpp"
#include "sim/core/state.hpp"

namespace motes {

class GpuQueue;

// Lets another thread watch and stop long work.
class JobControl {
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
struct UserInput {
  Colouring colouring = Colouring::scene;
  MouseForce mouse_force;
};

struct StepContext {
  const SimulationConfig& config;
  State& state;
  Timeline& timeline;
  JobControl& control;
  GpuQueue* gpu;  // null on the CPU
  Colouring colouring;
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
  virtual void integrate(const StepContext& context, VertexRanges ranges) = 0;

  virtual void pack(const StepContext& context, VertexRanges ranges) = 0;

  // Recolours records that have just been packed, by `context.paint`.
  virtual void recolour(const StepContext& context, VertexRanges ranges) = 0;

  [[nodiscard]] virtual Outline outline(const StepContext& /*context*/) const { return {}; }

  // What the model computes at the present positions, by id. Empty if cancelled, or if it has none to give.
  virtual std::vector<Vec3d> accelerations(const StepContext& /*context*/) { return {}; }

  [[nodiscard]] virtual std::size_t scratch_bytes() const { return 0; }

  // On the GPU: the share of a multiprocessor's warps that the last step's main kernel could fill.
  [[nodiscard]] virtual std::optional<double> occupancy() const { return std::nullopt; }
};

template <class T, class Own>
Recolourer<T, Own> make_recolourer(const StepContext& context, const Workers& workers, const Own& own) {
  return {context.colouring, context.state.particles<T>().velocity,
          T(context.config.scene->view.look.typical_speed()), workers, own};
}

inline Task recolour_task(const StepContext& context) {
  return {Stage::kernel,
          "colour",
          {.bytes = 2.0 * sizeof(ParticleVertex) * static_cast<double>(context.state.count)}};
}

// The nearest to `wanted` that means something for a set-up.
Colouring supported_colouring(Colouring wanted, const SimulationConfig& config);

// For models that sort, whose indices have 32 bits: half the bytes to move.
inline constexpr std::int64_t max_sortable = 2'000'000'000;

using MakeStepper = std::function<std::unique_ptr<Stepper>(const SimulationConfig&)>;

struct SceneText {
  std::string name;
  std::string toml;
};

// A kind of physics, and how to step it. It owns all its data, so one can be made while the program runs.
struct Model {
  std::string name;
  std::string family;                  // models of one family can run each other's scenes
  Parameters parameters;               // with their initial values
  std::vector<SceneText> scenes = {};  // the first is the model's default
  Columns columns = {};
  bool has_cells = false;       // for Stepper::outline
  bool grows_in_place = false;  // otherwise a new count restarts the scene
  int scratch_numbers = 0;      // a particle, in the state's precision
  double cost_exponent = 1;     // a step's time grows as this power of the count
  double count_per_core = 0;    // what one core, or one of a GPU's multiprocessors, steps in a few milliseconds
  double count_per_multiprocessor = 0;
  std::int64_t max_particles = std::numeric_limits<std::int64_t>::max();
  std::function<Resolution(const SimulationConfig&)> resolve = nullptr;
  // What is doubtful about a configuration before it runs. It must be quick: the window asks after each change.
  std::function<std::vector<Warning>(const SimulationConfig&)> warnings = nullptr;
  MakeStepper make_cpu = nullptr;
  MakeStepper make_gpu = nullptr;
};

// Makes a Kind<Before..., float> or a Kind<Before..., double>.
template <template <class...> class Kind, class... Before>
std::unique_ptr<Stepper> make_in_precision(const SimulationConfig& config) {
  if (config.precision == Precision::f64) return std::make_unique<Kind<Before..., double>>();
  return std::make_unique<Kind<Before..., float>>();
}

// A model's GPU factory exists only in builds with CUDA.
#if MOTES_CUDA
#define MOTES_IF_CUDA(factory) factory
#else
#define MOTES_IF_CUDA(factory) nullptr
#endif

}  // namespace motes
