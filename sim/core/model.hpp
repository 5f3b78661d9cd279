#pragma once

#include <atomic>
#include <functional>
#include <limits>
#include <memory>
#include <numbers>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/base/timeline.hpp"
#include "sim/core/colouring.hpp"
#include "sim/core/family.hpp"
#include "sim/core/mouse_force.hpp"
#include "sim/core/outline.hpp"
#include "sim/core/particle_vertex.hpp"
#include "sim/core/scene.hpp"
#include "sim/core/state.hpp"
#include "sim/device/device.hpp"

namespace motes {

class ExternalForce;
struct SplatTarget;

// Lets another thread follow the progress of a long job, and cancel it.
class JobControl {
 public:
  // An in-place update cannot be undone, so it finishes the first `keep` particles and discards the rest.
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

  // If set, `cancelled` calls it first, on any of the threads that step. It may call `cancel`.
  std::function<void()> poll;

  [[nodiscard]] bool cancelled() const {
    if (poll) poll();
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

// What the user drags. A scene that cannot be tilted and has no solids ignores it.
struct DragInput {
  static constexpr double max_tilt = std::numbers::pi / 6;

  double tilt = 0;               // in radians about the y axis; a positive angle lowers the +x end
  std::optional<Ray> ball = {};  // in the tilted frame: a solid ball appears on it and follows it
  std::optional<Ray> hand = {};  // likewise: it picks up the free solid that it meets
};

// Input that may change on every frame without reconfiguring the simulation.
struct UserInput {
  Colouring colouring = Colouring::scene;
  MouseForce mouse_force;
  DragInput drag = {};
};

struct StepContext {
  const SimulationConfig& config;
  State& state;
  Timeline& timeline;
  JobControl& control;
  Queue& queue;
  Colouring colouring;
  DragInput drag_input = {};
  ExternalForce* external = nullptr;  // if the scene has one
};

// The kicks by which the external force joins a model's integrator, as fractions of the step.
struct ExternalKicks {
  double before = 0.5;  // these two are around Stepper::integrate
  double after = 0.5;
  bool precedes_drift = false;  // `after` counts as a kick before the step's drift, as symplectic Euler needs
};

// The extra methods of a GPU stepper that supports the fused transfer mode. They stand in for
// Stepper::integrate and Stepper::pack, and apply `context.colouring` themselves. `file_colours` may be null.
class FusedStepper {
 public:
  FusedStepper() = default;
  FusedStepper(const FusedStepper&) = delete;
  FusedStepper& operator=(const FusedStepper&) = delete;
  virtual ~FusedStepper() = default;

  virtual void integrate_and_splat(const StepContext& context, const SplatTarget& target,
                                   const std::uint32_t* file_colours) = 0;
  virtual void splat(const StepContext& context, const SplatTarget& target,
                     const std::uint32_t* file_colours) = 0;
};

// One model's loops on one processor. It owns only scratch memory, so a new one can take over any state.
// GPU steppers queue their work; the caller waits for it.
class Stepper {
 public:
  Stepper() = default;
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  virtual ~Stepper() = default;

  // Generates particles [state.count, config.count). If cancelled, state.count says how far it got.
  virtual void generate(const StepContext& context) = 0;

  // Called when the particles or the parameters have been changed from outside.
  virtual void invalidate() {}

  // Called after that, if the stepper keeps the particles in an order of its own. Only steps change it
  // afterwards.
  virtual void arrange(const StepContext& /*context*/) {}

  // Allocates scratch memory and computes what the first step needs. False if cancelled.
  virtual bool prime(const StepContext& /*context*/) { return true; }

  // The stages before integration. False if cancelled, with the state unchanged.
  virtual bool prepare(const StepContext& /*context*/) { return true; }

  // Advances the particles and writes their vertices. `ranges` cover them all, in order.
  virtual void integrate(const StepContext& context, VertexRanges ranges) = 0;

  // Whether the next steps all queue the same kernels, and wait for none. Most can then go as graphs, untimed.
  [[nodiscard]] virtual bool repeats_its_kernels() const { return false; }

  // For the step that has just been prepared. A stepper that applies some of the force itself asks for the
  // rest.
  [[nodiscard]] virtual ExternalKicks external_kicks(const StepContext& /*context*/) const { return {}; }

  // Called once steps have completed, to read back what the host needs of them. Throws ForceFailure if any
  // force has failed since the last call.
  virtual void complete_steps(const StepContext& /*context*/) {}

  // Writes the vertices without advancing.
  virtual void pack(const StepContext& context, VertexRanges ranges) = 0;

  // Recolours vertices that have just been written, according to `context.colouring`.
  virtual void recolour(const StepContext& context, VertexRanges ranges) = 0;

  [[nodiscard]] virtual Outline outline(const StepContext& /*context*/) const { return {}; }

  // The accelerations at the current positions, in order of id. Empty if cancelled or not supported.
  virtual std::vector<Vec3d> accelerations(const StepContext& /*context*/) { return {}; }

  // A scalar field that the step computes anyway, such as water's pressure, in order of id. Empty if cancelled.
  virtual std::vector<double> read_field(const StepContext& /*context*/, ParticleField /*field*/) { return {}; }

  // The readings of Family::gauges in the current state. Empty if cancelled.
  virtual std::vector<double> read_gauges(const StepContext& /*context*/) { return {}; }

  // Of a sample of the current state. Empty if cancelled, or if the model has none.
  virtual std::vector<Distribution> read_distributions(const StepContext& /*context*/) { return {}; }

  // What has gone wrong in the steps since the last `invalidate`. On a GPU it may cost a small copy.
  [[nodiscard]] virtual std::optional<Warning> warning() const { return std::nullopt; }

  [[nodiscard]] virtual std::size_t scratch_bytes() const { return 0; }

  // On the GPU: the theoretical occupancy of the last step's main kernel, from 0 to 1.
  [[nodiscard]] virtual std::optional<double> occupancy() const { return std::nullopt; }
};

template <class T, class ModelShades>
Recolourer<T, ModelShades> make_recolourer(const StepContext& context, const Workers& workers,
                                           const ModelShades& model_shades) {
  return {context.colouring, context.state.particles<T>().velocity,
          T(context.config.scene->view.look.typical_speed()), workers, model_shades};
}

inline Task recolour_task(const StepContext& context) {
  return {Stage::kernel,
          "colour",
          {.bytes = 2.0 * sizeof(ParticleVertex) * static_cast<double>(context.state.count)}};
}

// The colouring closest to `wanted` that the configuration supports.
Colouring supported_colouring(Colouring wanted, const SimulationConfig& config);

// The limit for models that sort. Their indices have 32 bits, which halves the bytes to move.
inline constexpr std::int64_t max_sortable = 2'000'000'000;

using MakeStepper = std::function<std::unique_ptr<Stepper>(const SimulationConfig&)>;

// How a model runs on the devices of one API.
struct StepperFactory {
  std::string_view api;  // see BackendSpec::api
  MakeStepper make;      // may be null, in a build without that API
  // What it lacks for a configuration, if anything, such as "the adaptive integrator".
  std::function<std::string(const SimulationConfig&)> lacks = nullptr;
};

struct SceneText {
  std::string name;
  std::string toml;
};

// What a model's kernels reach on an idle machine, for judging a speed-up. docs/reference/statistics.md says
// where these were measured. With zeros, none is judged.
struct UsualRate {
  double scalar_share = 0;  // of the ceiling, at large counts
  double simd_share = 0;
  double cuda_share = 0;
  double fixed_ms = 0;  // per step at any count: launches, barriers and serial work
  double in_f64 =
      1;  // multiplies the share of SIMD and GPU code, where square roots have no fast approximation
  bool has_solids = false;
};

// A kind of physics, and how to step it. It owns all its data, so one can be created at run time.
struct Model {
  std::string name;
  const Family* family = nullptr;
  Parameters parameters;                                               // with their initial values
  std::vector<SceneText> scenes = {};                                  // the first is the model's default
  Columns columns = {};                                                // those that it always has
  std::function<Columns(const Parameters&)> choose_columns = nullptr;  // all of them, if they vary
  bool has_cells = false;                                              // for Stepper::outline
  bool has_distributions = false;                                      // for Stepper::read_distributions
  bool sums_density = false;    // its steps give each particle a density, so colouring by it needs no image
  bool can_fuse = false;        // its steppers on devices with interop are FusedSteppers
  bool grows_in_place = false;  // otherwise a new count restarts the scene
  int scratch_numbers = 0;      // per particle, in the state's precision
  std::function<double(const SimulationConfig&)> more_scratch_bytes = nullptr;  // per particle
  double cost_exponent = 1;  // a step's time grows as this power of the count
  // Above 1 where some steps do extra work. A time is then the mean of this many, as a median would omit it.
  int steps_per_sample = 1;
  // How many particles one core, or one GPU multiprocessor, steps in a few milliseconds.
  double count_per_core = 0;
  double count_per_multiprocessor = 0;
  std::int64_t max_particles = std::numeric_limits<std::int64_t>::max();
  std::function<Resolution(const SimulationConfig&)> resolve = nullptr;
  // What is doubtful about a configuration before it runs. It must be quick: the window asks after each change.
  std::function<std::vector<Warning>(const SimulationConfig&)> warnings = nullptr;
  std::vector<StepperFactory> steppers = {};
  UsualRate usual_rate = {};
  // Set in a model that exists only in this process: the built-in one that saved files name in its place.
  std::string saved_as = {};

  [[nodiscard]] Columns columns_for(const Parameters& values) const {
    return choose_columns ? choose_columns(values) : columns;
  }
  [[nodiscard]] bool reorders() const { return columns.has(column::id); }
  [[nodiscard]] const std::string& stored_name() const { return saved_as.empty() ? name : saved_as; }
};

// Whether the external force must be computed in float64, because the user's units are too large or too small
// for float32.
bool external_needs_f64(const SimulationConfig& config);

// Why the configuration's backend cannot run it, if it cannot. The CPU can run any built-in model.
std::optional<std::string> why_unsupported(const SimulationConfig& config);

// Throws InputError, with that reason.
std::unique_ptr<Stepper> make_stepper(const Model& model, const SimulationConfig& config);

inline std::vector<GaugeChannel> gauge_channels(const Scene& scene) {
  return scene.model().family->gauges(scene);
}

// Makes an AnyStepper<Leading..., float> or an AnyStepper<Leading..., double>.
template <template <class...> class AnyStepper, class... Leading>
std::unique_ptr<Stepper> make_in_precision(const SimulationConfig& config) {
  if (config.precision == Precision::f64) return std::make_unique<AnyStepper<Leading..., double>>();
  return std::make_unique<AnyStepper<Leading..., float>>();
}

// A model's CUDA factory exists only in builds with CUDA.
#if MOTES_CUDA
#define MOTES_IF_CUDA(factory) factory
#else
#define MOTES_IF_CUDA(factory) nullptr
#endif

}  // namespace motes
