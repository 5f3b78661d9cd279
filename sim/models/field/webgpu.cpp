#include <map>

#include "sim/models/field/life.hpp"
#include "sim/models/field/webgpu_laws.hpp"
#include "sim/webgpu/steps.hpp"

namespace motes::field {
namespace {

using webgpu::Kernel;
using webgpu::per_thread;

constexpr std::int64_t particles_per_thread = 4;  // see field_step.wgsl
constexpr std::uint32_t runs_per_thread = 16;     // see field_births.wgsl

webgpu::Binding column_of(const StepContext& context, std::size_t index, std::int64_t particles) {
  return per_thread(context.state.arrays()[index], static_cast<std::size_t>(particles) * sizeof(float));
}

// Binds the state's six columns, of which each thread has `particles` particles, and then `more`.
template <class... More>
void dispatch_on_state(const StepContext& context, const Kernel& kernel, webgpu::Threads threads,
                       std::int64_t particles, const webgpu::Uniforms& uniforms, const More&... more) {
  const auto column = [&](std::size_t index) { return column_of(context, index, particles); };
  webgpu::queue_of(context).dispatch(
      kernel, threads, uniforms, {column(0), column(1), column(2), column(3), column(4), column(5), more...});
}

// Enough particles for about 10 ms of generating.
std::int64_t piece_size(const StepContext& context, std::size_t steps) {
  constexpr double flops_per_birth = 10'000;
  const double step_flops = 3 * integrate_task(context.config, 1, false).work.flops;  // with its loads
  const double particles = 10 * webgpu::queue_of(context).flops_per_ms() /
                           (flops_per_birth + static_cast<double>(steps) * step_flops);
  return std::max<std::int64_t>(static_cast<std::int64_t>(particles), 4096);
}

class WebgpuStepper final : public Stepper {
 public:
  void generate(const StepContext& context) override {
    struct Uniforms {
      std::uint32_t first_new, last_step;
    };
    const std::vector<Params<float>> steps = plan_history<float>(context);
    State& state = context.state;
    const Buffer history = Buffer::holding(state.space(), steps);
    const Kernel& generator = kernel("generate", steps.front(), [&] {
      return Kernel(
          webgpu::Source{"field_history.wgsl", "field_columns.wgsl"}.text(history_functions(steps.front())),
          "generate", {"x", "y", "z", "vx", "vy", "vz", "history"});
    });
    // These two take far longer to compile than the others.
    if (const Params<float> params = make_params<float>(context, true); params.age_step > 0)
      webgpu::queue_of(context).precompile(births(params));
    const std::int64_t piece = piece_size(context, steps.size());
    while (state.count < context.config.count && !context.control.cancelled()) {
      const std::int64_t end = std::min(state.count + piece, context.config.count);
      const Uniforms uniforms{static_cast<std::uint32_t>(state.count),
                              static_cast<std::uint32_t>(steps.size() - 1)};
      dispatch_on_state(context, generator, {state.count / array_padding * array_padding, end}, 1, uniforms,
                        history);
      context.queue.wait();
      state.count = end;
      context.control.report(state.count, context.config.count);
    }
  }

  void integrate(const StepContext& context, VertexRanges ranges) override {
    const Params<float> params = make_params<float>(context, true);
    const VertexRange& range = ranges.front();
    context.queue.time(integrate_task(context.config, range.count, range.vertices != nullptr), [&] {
      if (params.age_step > 0) renew(context, params);
      update(context, params, range, true);
    });
  }

  void pack(const StepContext& context, VertexRanges ranges) override {
    context.queue.time(pack_task(context.config, context.state.count),
                       [&] { update(context, make_params<float>(context, false), ranges.front(), false); });
  }

  void recolour(const StepContext& context, VertexRanges ranges) override {
    if (!webgpu::VertexRecolourer::needs_shades(context.colouring)) {
      // A thread's particles are consecutive, so a warp is coloured as a block of 32 threads would be.
      const std::int64_t threads = context.colouring == Colouring::block ? Kernel::default_group_size : 32;
      recolourer_.recolour(context, ranges, {nullptr, threads * particles_per_thread, threads}, {});
      return;
    }
    const Params<float> params = make_params<float>(context, false);
    const std::string entry = context.colouring == Colouring::age ? "by_age" : "by_group";
    const Kernel& painter = kernel(entry, params, [&] {
      return Kernel(webgpu::Source{"field_recolour.wgsl"}
                        .text(recolour_functions(params))
                        .text(webgpu::colouring_functions()),
                    entry, {"vertices"});
    });
    context.queue.time(recolour_task(context), [&] {
      webgpu::queue_of(context).dispatch(painter, context.state.count, webgpu::Uniforms::only_traced(params),
                                         {per_thread(ranges.front().vertices, sizeof(ParticleVertex))});
    });
  }

 private:
  // A stepper serves one scene, so the floor is all that can change in the structure of its laws.
  template <class Make>
  const Kernel& kernel(const std::string& name, const Params<float>& params, const Make& make) {
    const std::pair key{name, params.has_floor};
    const auto known = kernels_.find(key);
    return (known != kernels_.end() ? known : kernels_.emplace(key, make()).first)->second;
  }

  static std::uint32_t same_age(const Params<float>& params) { return params.forms_stars ? run_length : 1; }

  const Kernel& births(const Params<float>& params) {
    constexpr std::uint32_t group_size = 64;
    return kernel("renew", params, [&] {
      return Kernel(webgpu::Source{"field_births.wgsl", "field_columns.wgsl"}
                        .constant("runs_per_thread", runs_per_thread)
                        .constant("run_length", same_age(params))
                        .text(birth_functions(params)),
                    "renew", {"x", "y", "z", "vx", "vy", "vz"}, group_size);
    });
  }

  void renew(const StepContext& context, const Params<float>& params) {
    const std::int64_t particles = std::int64_t{runs_per_thread} * same_age(params);
    dispatch_on_state(context, births(params), round_up(context.state.count, particles) / particles, particles,
                      {static_cast<std::uint32_t>(context.state.count), params});
  }

  void update(const StepContext& context, const Params<float>& params, const VertexRange& range, bool steps) {
    const bool packs = range.vertices != nullptr;
    const std::string name = std::string(steps ? "step" : "") + (packs ? "pack" : "");
    const Kernel& integrator = kernel(name, params, [&] {
      return Kernel(webgpu::Source{"field_step.wgsl"}
                        .flag("steps", steps)
                        .flag("packs", packs)
                        .text(step_functions(params)),
                    "integrate", {"x", "y", "z", "vx", "vy", "vz", "vertices"});
    });
    dispatch_on_state(context, integrator, round_up(range.count, particles_per_thread) / particles_per_thread,
                      particles_per_thread, {static_cast<std::uint32_t>(range.count), params},
                      per_thread(range.vertices, packs ? particles_per_thread * sizeof(ParticleVertex) : 0));
  }

  std::map<std::pair<std::string, bool>, Kernel> kernels_;
  webgpu::VertexRecolourer recolourer_;
};

}  // namespace

std::unique_ptr<Stepper> make_webgpu(const SimulationConfig& /*config*/) {
  return std::make_unique<WebgpuStepper>();
}

}  // namespace motes::field
