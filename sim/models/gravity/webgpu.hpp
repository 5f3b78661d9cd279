#pragma once

#include <map>
#include <tuple>

#include "sim/models/gravity/stepper.hpp"
#include "sim/webgpu/steps.hpp"

namespace motes::gravity {

// For StepperFactory::lacks.
std::string webgpu_lacks(const SimulationConfig& config);

// Sums attractions pair by pair, and waits at intervals, so that it can be cancelled.
class WebgpuDirectSum {
 public:
  WebgpuDirectSum();

  // The pointers in `sum` are handles. If `sources` is null, they are the first points. False if cancelled.
  [[nodiscard]] bool run(const StepContext& context, const SourceSum<float>& sum) const;

  static Workers workers();

 private:
  webgpu::Kernel kernel_;
};

// Sums a term of each body's attraction times its mass, and the masses, in a fixed order.
class WebgpuWeightedSum {
 public:
  enum class Of : std::uint8_t { length_squared, x };

  explicit WebgpuWeightedSum(Of term);

  // The arrays are laid out as in WebgpuStepper.
  void start(const StepContext& context, webgpu::Binding points, webgpu::Binding attractions);
  [[nodiscard]] SquareSums read() const;

 private:
  webgpu::Kernel kernel_;
  Of term_;
  Buffer of_groups_;
  std::int64_t groups_ = 0;
};

// A model supplies `sum_attractions`, from `points()` to `attraction_sums()`, and `workers`.
class WebgpuStepper : public StepperBase<float> {
 public:
  explicit WebgpuStepper(ForceMethod method);

  void generate(const StepContext& context) final;
  void integrate(const StepContext& context, VertexRanges ranges) final;
  void pack(const StepContext& context, VertexRanges ranges) final;
  void recolour(const StepContext& context, VertexRanges ranges) override;
  [[nodiscard]] std::size_t scratch_bytes() const override;

 protected:
  virtual Workers workers(const StepContext& context) = 0;

  // An array<vec4f> of `padded_count()` positions and masses.
  [[nodiscard]] webgpu::Binding points() const { return workspace().points; }
  // An array<f32> with all the x, then all the y, then all the z, `padded_count()` of each.
  [[nodiscard]] webgpu::Binding attraction_sums() const { return attractions().x; }

  void drift_all(const StepContext& context, const Params<float>& params) final;
  void store_acceleration(const StepContext& context, const Params<float>& params) final;

 private:
  // A float for each body that depends only on its index, and so is computed once, on the host.
  struct IndexTable {
    const Buffer& fill(const StepContext& context, Colouring wanted,
                       const std::function<float(std::int64_t)>& value_of);

    Buffer values;
    Colouring colouring = Colouring::scene;
    std::uint64_t seed = 0;
  };

  // The integrator and the colouring are fixed in a trace, so there are kernels for each that is used.
  const webgpu::Kernel& kernel(const std::string& entry, const std::vector<std::string>& buffers,
                               const Params<float>& params);
  void write_vertices(const StepContext& context, const Params<float>& params, const VertexRange& range);

  std::map<std::tuple<std::string, Integrator, Colouring>, webgpu::Kernel> kernels_;
  webgpu::ColumnPacker columns_;
  webgpu::VertexRecolourer recolourer_;
  IndexTable colours_;
  IndexTable group_shades_;
};

}  // namespace motes::gravity
