#include "sim/cuda/launch.cuh"
#include "sim/models/field/law.hpp"

namespace motes::field {
namespace {

// One thread per particle. With interop, `range.vertices` points into the mapped OpenGL vertex buffer.
template <class T>
__global__ void integrate_kernel(const Params<T> params, const Particles<T> particles,
                                 const VertexRange range) {
  const std::int64_t k = cuda::thread_index();
  if (k >= range.count) return;
  const std::int64_t i = range.first + k;

  BasicBody<T> body{particles.position.get(i), particles.velocity.get(i), 1};
  advance(params, params.step, body.position, body.velocity);
  const T age = age_of<ScalarLanes<T>>(params, i);
  if (age < params.age_step) body = newborn(params, i, 1);

  particles.position.set(i, body.position);
  particles.velocity.set(i, body.velocity);
  if (range.vertices != nullptr) {
    range.vertices[k] = make_vertex(body.position, packed_colour_of(params, body.position, body.velocity, age));
  }
}

template <class T>
__global__ void pack_kernel(const Params<T> params, const Particles<T> particles, const VertexRange range) {
  const std::int64_t k = cuda::thread_index();
  if (k >= range.count) return;
  const std::int64_t i = range.first + k;
  const Vec3<T> position = particles.position.get(i);
  const T age = age_of<ScalarLanes<T>>(params, i);
  range.vertices[k] = make_vertex(position, packed_colour_of(params, position, particles.velocity.get(i), age));
}

template <class T>
__global__ void generate_kernel(const Params<T> params, const Growth growth, const Particles<T> particles,
                                const VertexRange range) {
  const std::int64_t k = cuda::thread_index();
  if (k < range.count) particles.set(range.first + k, generate(params, growth, particles, range.first + k));
}

template <class T>
class GpuStepper final : public Stepper {
 public:
  void generate(const StepContext& context) override {
    const Params<T> params = make_params<T>(context, false);
    const Growth growth = plan_growth(context);
    cuda::generate_in_pieces(context, [&](const VertexRange& range) {
      cuda::launch(context, generate_kernel<T>, range.count, params, growth, context.state.particles<T>(),
                   range);
    });
  }

  void integrate(const StepContext& context, VertexRanges ranges) override {
    const Task task = integrate_task(context.config, context.state.count, ranges.front().vertices != nullptr);
    last_launch_.note(context, integrate_kernel<T>);
    cuda::launch_over(context, task, ranges, integrate_kernel<T>, make_params<T>(context, true),
                      context.state.particles<T>());
  }

  void pack(const StepContext& context, VertexRanges ranges) override {
    cuda::launch_over(context, pack_task(context.config, context.state.count), ranges, pack_kernel<T>,
                      make_params<T>(context, false), context.state.particles<T>());
  }

  void recolour(const StepContext& context, VertexRanges ranges) override {
    cuda::recolour<T>(context, ranges, cuda::in_blocks(context), Shades<T>{make_params<T>(context, false)});
  }

  [[nodiscard]] std::optional<double> occupancy() const override { return last_launch_.occupancy(); }

 private:
  cuda::LaunchRecord last_launch_;
};

}  // namespace

std::unique_ptr<Stepper> make_gpu(const SimulationConfig& config) {
  return make_in_precision<GpuStepper>(config);
}

}  // namespace motes::field
