#include "sim/models/gravity/gpu.cuh"

#include <numeric>

#include "sim/models/tree/build.cuh"
#include "sim/models/tree/params.hpp"

namespace motes::tree {
namespace {

// Enough for about 20 ms of traversal.
template <class T>
std::uint32_t groups_per_launch(const GpuInfo& gpu, std::int64_t count, double theta) {
  const double rate =
      8 * gpu.multiprocessors * gpu.clock_hz / (sizeof(T) == sizeof(float) ? 1 : 2 * gpu.fp64_slowdown);
  const double each = std::min(1500 / (theta * theta * theta + 1e-9), static_cast<double>(count));
  return static_cast<std::uint32_t>(
      std::clamp(0.02 * rate / (each * group_size), 4.0 * gpu.multiprocessors, 1e9));
}

template <class T>
class GpuStepper final : public gravity::GpuStepper<T>, public PotentialEstimator {
 public:
  GpuStepper() : gravity::GpuStepper<T>(gravity::ForceMethod::tree) {}

  [[nodiscard]] std::size_t scratch_bytes() const override {
    return gravity::GpuStepper<T>::scratch_bytes() + keys_.bytes() + order_.bytes() + sort_scratch_.bytes() +
           points_.bytes() + nodes_.bytes() + groups_.bytes() + log_.bytes();
  }

  [[nodiscard]] std::optional<double> occupancy() const override { return last_launch_.occupancy(); }

  [[nodiscard]] Outline outline(const StepContext& context) const override {
    if (built_for_ != context.state.count) return {};
    context.gpu->clear(shown_cells_.data(), sizeof(ShownCells::count));
    const auto count = static_cast<std::int64_t>(node_count_);
    cuda::launch(context, show_kernel<T>, count, nodes_.data<Node<T>>(), count,
                 shown_cells_.data<ShownCells>());
    const auto shown = std::make_unique<ShownCells>();
    context.gpu->copy(shown.get(), shown_cells_.data(), sizeof(ShownCells));
    context.gpu->wait();
    Outline outline;
    for (const auto& [low, high] : std::span(shown->cells, std::min(shown->count, ShownCells::capacity)))
      add_box(outline, low, high);
    return outline;
  }

  std::optional<double> estimate_potential_energy(const StepContext& context) override {
    const gravity::Params<T> params = this->load_current_points(context);
    build(context, opening_angle);
    if (!walk<Potential>(context, params, opening_angle)) return std::nullopt;
    constexpr unsigned blocks = 64;
    constexpr unsigned threads = 256;
    std::vector<double> sums(std::size_t{blocks} * threads);
    const Buffer device_sums(MemorySpace::device, std::span(sums).size_bytes());
    weigh_potentials_kernel<<<blocks, threads, 0, context.gpu->stream()>>>(
        this->workspace().points, this->attractions().x, params.count, device_sums.data<double>());
    cuda::check(cudaGetLastError(), "summing the potential energy");
    context.gpu->copy(sums.data(), device_sums.data(), device_sums.bytes());
    context.gpu->wait();
    return -0.5 * std::accumulate(sums.begin(), sums.end(), 0.0);
  }

 protected:
  Workers workers(const StepContext& context) override {
    if (context.colouring < Colouring::block || built_for_ != context.state.count)
      return {.span = context.state.count};
    log_.fit(MemorySpace::device, static_cast<std::size_t>(built_for_));
    cuda::launch(context, mark_groups_kernel<T>, summary().groups, nodes_.data<Node<T>>(),
                 groups_.data<std::uint32_t>(), summary().groups, sorted_, log_.data<std::uint8_t>());
    return {log_.data<std::uint8_t>()};
  }

  bool sum_attractions(const StepContext& context, const gravity::Params<T>& params) override {
    const double theta = context.config.parameters["theta"];
    build(context, theta);
    last_launch_.note(context, walk_kernel<T, Attraction>, 32);
    if (!walk<Attraction>(context, params, theta)) return false;
    tally_.fetch(*context.gpu, &summary_.data<TreeSummary>()->interactions);
    context.gpu->add_work(
        [this, &config = context.config] { return walk_work(config, tally_.first(), tally_.second()); });
    return true;
  }

 private:
  void build(const StepContext& context, double theta) {
    constexpr int sort_passes = 8;
    built_for_ = 0;
    context.gpu->time(sort_task(context.config, sort_passes), [&] { sort(context); });
    context.gpu->time(build_task(context.config), [&] {
      build_nodes(context);
      compute_multipoles(context, T(theta));
    });
    built_for_ = context.state.count;
  }

  void sort(const StepContext& context) {
    const std::int64_t count = context.state.count;
    const auto size = static_cast<std::size_t>(this->padded_count());
    keys_.fit(MemorySpace::device, 2 * size * sizeof(std::uint64_t));
    order_.fit(MemorySpace::device, 2 * size * sizeof(std::uint32_t));
    points_.fit(MemorySpace::device, size * sizeof(PointMass<T>));
    const cuda::Pairs pairs{keys_.data<std::uint64_t>(), order_.data<std::uint32_t>()};
    const PointMass<T>* const points = this->workspace().points;

    frame_kernel<<<1, sample_size, 0, context.gpu->stream()>>>(points, count, summary_.data<TreeSummary>());
    cuda::launch(context, keys_kernel<T>, count, points, count, summary_.data<TreeSummary>(), pairs);
    sorted_ = cuda::sort_pairs(*context.gpu, sort_scratch_, pairs, {pairs.keys + size, pairs.values + size},
                               static_cast<std::uint32_t>(count), key_bits);
    cuda::launch(context, gather_kernel<T>, count, points, count, sorted_.values, points_.data<PointMass<T>>());
  }

  void build_nodes(const StepContext& context) {
    // There is usually about one node per eight bodies.
    std::uint64_t wanted = static_cast<std::uint64_t>(context.state.count) / 6 + 64;
    for (wanted = std::max(wanted, node_count_ + node_count_ / 8); !try_to_build(context, wanted);) wanted *= 2;
  }

  // Queues as many levels as the previous step's tree had, before synchronising to see whether more are needed.
  bool try_to_build(const StepContext& context, std::uint64_t wanted) {
    const GpuQueue& gpu = *context.gpu;
    if (wanted > Siblings::max_nodes) throw OutOfMemory("the tree has too many cells");
    nodes_.fit(MemorySpace::device, wanted * sizeof(Node<T>));
    groups_.fit(MemorySpace::device, wanted * sizeof(std::uint32_t));
    const TreeBuild<T> tree{sorted_.keys, nodes_.data<Node<T>>(), groups_.data<std::uint32_t>(),
                            static_cast<std::uint32_t>(wanted), summary_.data<TreeSummary>()};
    root_kernel<<<1, 1, 0, gpu.stream()>>>(tree, static_cast<std::uint32_t>(context.state.count));
    const unsigned blocks =
        std::min(cuda::blocks_for(context.state.count, 256), 16U * gpu.info().multiprocessors);
    const std::span<const std::uint32_t> levels = summary().nodes_in_level;
    int level = 0;
    do {
      for (const int end = std::min(std::max(levels_, level + 2), max_levels); level < end; ++level)
        split_kernel<<<blocks, 256, 0, gpu.stream()>>>(tree, level);
      gpu.copy(summary_on_host_.data(), summary_.data(), sizeof(TreeSummary));
      gpu.wait();
    } while (level < max_levels && levels[level] > 0);
    levels_ = static_cast<int>(std::ranges::find(levels, 0U) - levels.begin());
    node_count_ = std::accumulate(levels.begin(), levels.end(), std::uint64_t{0});
    return node_count_ <= wanted;
  }

  void compute_multipoles(const StepContext& context, T theta) {
    auto first = static_cast<std::uint32_t>(node_count_);
    for (int level = levels_ - 1; level >= 0; --level) {
      const std::uint32_t count = summary().nodes_in_level[level];
      first -= count;
      multipole_kernel<<<cuda::blocks_for(count, 64), 64, 0, context.gpu->stream()>>>(
          nodes_.data<Node<T>>(), Range{first, count}, points_.data<PointMass<T>>(), theta);
    }
  }

  template <class Law>
  bool walk(const StepContext& context, const gravity::Params<T>& params, double theta) {
    GpuQueue& gpu = *context.gpu;
    const std::uint32_t groups = summary().groups;
    const std::uint32_t max_per_launch = groups_per_launch<T>(gpu.info(), params.count, theta);
    const std::uint32_t each = cuda::blocks_for(groups, cuda::blocks_for(groups, max_per_launch));
    cuda::Counts* const counts = &summary_.data<TreeSummary>()->interactions;
    for (std::uint32_t first = 0; first < groups; first += each) {
      if (first > 0) gpu.wait();
      if (context.control.cancelled()) return false;
      context.control.report(first, groups);
      const Walk<T> part{nodes_.data<Node<T>>(),
                         points_.data<PointMass<T>>(),
                         sorted_.values,
                         groups_.data<std::uint32_t>() + first,
                         params.softening_squared,
                         this->attractions(),
                         counts};
      gpu.time({Stage::kernel, "forces"},
               [&] { walk_kernel<T, Law><<<std::min(each, groups - first), 32, 0, gpu.stream()>>>(part); });
    }
    return true;
  }

  [[nodiscard]] const TreeSummary& summary() const { return *summary_on_host_.data<TreeSummary>(); }

  Buffer keys_;
  Buffer order_;
  Buffer sort_scratch_;
  cuda::Pairs sorted_{};
  Buffer points_;
  Buffer nodes_;
  Buffer groups_;
  Buffer summary_{MemorySpace::device, sizeof(TreeSummary)};
  Buffer summary_on_host_{MemorySpace::pinned, sizeof(TreeSummary)};
  Buffer shown_cells_{MemorySpace::device, sizeof(ShownCells)};
  Buffer log_;
  std::int64_t built_for_ = 0;  // the count, once the tree is complete
  int levels_ = 0;
  std::uint64_t node_count_ = 0;
  cuda::Tally tally_;
  cuda::LaunchRecord last_launch_;
};

}  // namespace

std::unique_ptr<Stepper> make_gpu(const SimulationConfig& config) {
  return make_in_precision<GpuStepper>(config);
}

}  // namespace motes::tree
