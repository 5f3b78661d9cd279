#include "sim/models/gravity/webgpu.hpp"

#include "sim/models/gravity/nbody/params.hpp"

namespace motes::nbody {
namespace {

// Each pair is computed twice, since sharing its result needs shuffles or atomics that WebGPU does not have.
class WebgpuStepper final : public gravity::WebgpuStepper {
 public:
  WebgpuStepper() : gravity::WebgpuStepper(gravity::ForceMethod::all_pairs) {}

 protected:
  Workers workers(const StepContext& /*context*/) override { return gravity::WebgpuDirectSum::workers(); }

  bool sum_attractions(const StepContext& context, const gravity::Params<float>& params) override {
    Task task = forces_task(context.config, 1);
    task.work.flops = gravity::flops_per_interaction * task.work.interactions;
    bool completed = false;
    context.queue.time(task, [&] {
      completed = direct_sum_.run(context, {workspace().points, params.count, nullptr, params.count,
                                            params.softening_squared, attractions()});
    });
    // An unfinished sum must not count towards a rate.
    if (!completed) webgpu::queue_of(context).add_work(task.work * -1);
    return completed;
  }

 private:
  gravity::WebgpuDirectSum direct_sum_;
};

}  // namespace

StepperFactory webgpu_factory() {
  return {webgpu_api, [](const SimulationConfig&) { return std::make_unique<WebgpuStepper>(); },
          gravity::webgpu_lacks};
}

}  // namespace motes::nbody
