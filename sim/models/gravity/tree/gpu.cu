#include "sim/models/gravity/gpu.cuh"

#include <numeric>

#include "sim/models/gravity/tree/build.cuh"
#include "sim/models/gravity/tree/params.hpp"
#include "sim/models/gravity/tree/walk.cuh"

namespace motes::tree {
namespace {

template <class T, class Law = Attraction>
class GpuBarnesHut final : public Traversal<T> {
 public:
  bool run(const StepContext& context, const Walk<T>& walk, const Targets& targets) override {
    const auto done = scheduler_.run(context, BarnesHutWalker<T, Law>{walk}, targets.groups);
    if (done) cuda::queue_of(context).add_work([work = walk_work(context.config, *done)] { return work; });
    return done.has_value();
  }

  [[nodiscard]] std::size_t bytes() const override { return scheduler_.bytes(); }
  [[nodiscard]] std::optional<double> occupancy() const override { return scheduler_.occupancy(); }

 private:
  GroupScheduler<T> scheduler_;
};

template <class T>
class GpuStepper final : public gravity::GpuStepper<T>, public PotentialEstimator {
 public:
  explicit GpuStepper(std::unique_ptr<Traversal<T>> traversal)
      : gravity::GpuStepper<T>(gravity::ForceMethod::tree), traversal_(std::move(traversal)) {}

  [[nodiscard]] std::size_t scratch_bytes() const override {
    return gravity::GpuStepper<T>::scratch_bytes() + keys_.bytes() + order_.bytes() + sort_scratch_.bytes() +
           points_.bytes() + nodes_.bytes() + targets_.bytes() + log_.bytes() + traversal_->bytes() +
           potentials_.bytes();
  }

  [[nodiscard]] std::optional<double> occupancy() const override { return traversal_->occupancy(); }

  [[nodiscard]] Outline outline(const StepContext& context) const override {
    if (built_for_ != context.state.count) return {};
    cuda::queue_of(context).clear(shown_cells_.data(), sizeof(ShownCells::count));
    const auto count = static_cast<std::int64_t>(node_count_);
    cuda::launch(context, show_kernel<T>, count, nodes_.data<Node<T>>(), count,
                 shown_cells_.data<ShownCells>());
    const auto shown = std::make_unique<ShownCells>();
    cuda::queue_of(context).copy(shown.get(), shown_cells_.data(), sizeof(ShownCells));
    cuda::queue_of(context).wait();
    Outline outline;
    for (const auto& [low, high] : std::span(shown->cells, std::min(shown->count, ShownCells::capacity)))
      add_box(outline, low, high);
    return outline;
  }

  std::optional<double> estimate_potential_energy(const StepContext& context) override {
    const gravity::Params<T> params = this->load_current_points(context);
    if (!build_and_traverse(context, params, potentials_, opening_angle)) return std::nullopt;
    constexpr unsigned blocks = 64;
    constexpr unsigned threads = 256;
    std::vector<double> sums(std::size_t{blocks} * threads);
    const Buffer device_sums(cuda::device_space(), std::span(sums).size_bytes());
    weigh_potentials_kernel<<<blocks, threads, 0, cuda::queue_of(context).stream()>>>(
        this->workspace().points, this->attractions().x, params.count, device_sums.data<double>());
    cuda::check(cudaGetLastError(), "summing the potential energy");
    cuda::queue_of(context).copy(sums.data(), device_sums.data(), device_sums.bytes());
    cuda::queue_of(context).wait();
    return -0.5 * std::accumulate(sums.begin(), sums.end(), 0.0);
  }

 protected:
  Workers workers(const StepContext& context) override {
    if (context.colouring < Colouring::block || built_for_ != context.state.count)
      return {.span = context.state.count};
    log_.fit(cuda::device_space(), static_cast<std::size_t>(built_for_));
    cuda::launch(context, mark_groups_kernel<T>, summary().groups, nodes_.data<Node<T>>(), groups(),
                 summary().groups, sorted_, log_.data<std::uint8_t>());
    return {log_.data<std::uint8_t>()};
  }

  bool sum_attractions(const StepContext& context, const gravity::Params<T>& params) override {
    return build_and_traverse(context, params, *traversal_, context.config.parameters["theta"]);
  }

 private:
  bool build_and_traverse(const StepContext& context, const gravity::Params<T>& params, Traversal<T>& traversal,
                          double theta) {
    constexpr int sort_passes = 8;
    built_for_ = 0;
    cuda::queue_of(context).time(sort_task(context.config, sort_passes), [&] { sort(context); });
    cuda::queue_of(context).time(build_task(context.config), [&] { build(context, traversal.opening(theta)); });
    built_for_ = context.state.count;
    return traversal.run(context,
                         {nodes_.data<Node<T>>(), points_.data<PointMass<T>>(), sorted_.values,
                          params.softening_squared, this->attractions()},
                         {{groups(), summary().groups},
                          {branches(), summary().branches},
                          summary().branches_in_level,
                          node_count_});
  }

  void sort(const StepContext& context) {
    const std::int64_t count = context.state.count;
    const auto size = static_cast<std::size_t>(this->padded_count());
    keys_.fit(cuda::device_space(), 2 * size * sizeof(std::uint64_t));
    order_.fit(cuda::device_space(), 2 * size * sizeof(std::uint32_t));
    points_.fit(cuda::device_space(), size * sizeof(PointMass<T>));
    const cuda::Pairs pairs{keys_.data<std::uint64_t>(), order_.data<std::uint32_t>()};
    const PointMass<T>* const points = this->workspace().points;

    frame_kernel<<<1, sample_size, 0, cuda::queue_of(context).stream()>>>(points, count,
                                                                          summary_.data<TreeSummary>());
    cuda::launch(context, keys_kernel<T>, count, points, count, summary_.data<TreeSummary>(), pairs);
    sorted_ =
        cuda::sort_pairs(cuda::queue_of(context), sort_scratch_, pairs,
                         {pairs.keys + size, pairs.values + size}, static_cast<std::uint32_t>(count), key_bits);
    cuda::launch(context, gather_kernel<T>, count, points, count, sorted_.values, points_.data<PointMass<T>>());
  }

  void build(const StepContext& context, Opening<T> opening) {
    // There is usually about one node per eight bodies.
    std::uint64_t wanted = static_cast<std::uint64_t>(context.state.count) / 6 + 64;
    for (wanted = std::max(wanted, node_count_ + node_count_ / 8); !try_to_build(context, wanted);) wanted *= 2;
    compute_multipoles(context, opening);
  }

  // False if the tree has more than `wanted` nodes.
  bool try_to_build(const StepContext& context, std::uint64_t wanted) {
    const cuda::Queue& gpu = cuda::queue_of(context);
    if (wanted > Siblings::max_nodes) throw OutOfMemory("the tree has too many cells");
    nodes_.fit(cuda::device_space(), wanted * sizeof(Node<T>));
    targets_.fit(cuda::device_space(), 2 * wanted * sizeof(std::uint32_t));
    const TreeBuild<T> tree{sorted_.keys,
                            nodes_.data<Node<T>>(),
                            groups(),
                            branches(),
                            static_cast<std::uint32_t>(wanted),
                            summary_.data<TreeSummary>()};
    // CUDA keeps some shared memory for itself, and the summary takes a little.
    const std::size_t key_bytes = static_cast<std::size_t>(context.state.count) * sizeof(std::uint64_t);
    key_bytes + 4096 <= gpu.info().shared_bytes_per_block ? split_in_one_block(context, tree, key_bytes)
                                                          : split_by_levels(context, tree);
    const std::span<const std::uint32_t> levels = summary().nodes_in_level;
    levels_ = static_cast<int>(std::ranges::find(levels, 0U) - levels.begin());
    node_count_ = std::accumulate(levels.begin(), levels.end(), std::uint64_t{0});
    return node_count_ <= wanted;
  }

  void split_in_one_block(const StepContext& context, const TreeBuild<T>& tree, std::size_t key_bytes) const {
    const cuda::Queue& gpu = cuda::queue_of(context);
    // The limit is the same for every count, since another thread may be about to launch this kernel too.
    cuda::check(cudaFuncSetAttribute(small_tree_kernel<T>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                     static_cast<int>(gpu.info().shared_bytes_per_block - 4096)),
                "asking for shared memory");
    small_tree_kernel<<<1, small_tree_threads, key_bytes, gpu.stream()>>>(
        tree, static_cast<std::uint32_t>(context.state.count), summary_on_host_.data<TreeSummary>());
    cuda::check(cudaGetLastError(), "building the tree");
    gpu.wait();
  }

  // Queues as many levels as the previous step's tree had, before synchronising to see whether more are needed.
  void split_by_levels(const StepContext& context, const TreeBuild<T>& tree) const {
    const cuda::Queue& gpu = cuda::queue_of(context);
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
  }

  void compute_multipoles(const StepContext& context, Opening<T> opening) {
    auto first = static_cast<std::uint32_t>(node_count_);
    if (context.state.count <= 250 * cuda::queue_of(context).info().multiprocessors) {
      direct_multipole_kernel<<<first, direct_multipole_threads, 0, cuda::queue_of(context).stream()>>>(
          nodes_.data<Node<T>>(), points_.data<PointMass<T>>(), opening);
      return;
    }
    for (int level = levels_ - 1; level >= 0; --level) {
      const std::uint32_t count = summary().nodes_in_level[level];
      first -= count;
      multipole_kernel<<<cuda::blocks_for(count, 64), 64, 0, cuda::queue_of(context).stream()>>>(
          nodes_.data<Node<T>>(), Range{first, count}, points_.data<PointMass<T>>(), opening);
    }
  }

  [[nodiscard]] std::uint32_t* groups() const { return targets_.data<std::uint32_t>(); }
  [[nodiscard]] std::uint32_t* branches() const {
    return groups() + targets_.bytes() / sizeof(std::uint32_t) / 2;
  }
  [[nodiscard]] const TreeSummary& summary() const { return *summary_on_host_.data<TreeSummary>(); }

  std::unique_ptr<Traversal<T>> traversal_;
  GpuBarnesHut<T, Potential> potentials_;
  Buffer keys_;
  Buffer order_;
  Buffer sort_scratch_;
  cuda::Pairs sorted_{};
  Buffer points_;
  Buffer nodes_;
  Buffer targets_;  // the groups, and then the branches
  Buffer summary_{cuda::device_space(), sizeof(TreeSummary)};
  Buffer summary_on_host_{cuda::pinned_space(), sizeof(TreeSummary)};
  Buffer shown_cells_{cuda::device_space(), sizeof(ShownCells)};
  Buffer log_;
  std::int64_t built_for_ = 0;  // the count, once the tree is complete
  int levels_ = 0;
  std::uint64_t node_count_ = 0;
};

}  // namespace

template <class T>
std::unique_ptr<Stepper> make_gpu_stepper(std::unique_ptr<Traversal<T>> traversal) {
  return std::make_unique<GpuStepper<T>>(std::move(traversal));
}

template std::unique_ptr<Stepper> make_gpu_stepper(std::unique_ptr<Traversal<float>>);
template std::unique_ptr<Stepper> make_gpu_stepper(std::unique_ptr<Traversal<double>>);

std::unique_ptr<Stepper> make_gpu(const SimulationConfig& config) {
  if (config.precision == Precision::f64)
    return make_gpu_stepper<double>(std::make_unique<GpuBarnesHut<double>>());
  return make_gpu_stepper<float>(std::make_unique<GpuBarnesHut<float>>());
}

}  // namespace motes::tree
