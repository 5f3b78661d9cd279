#pragma once

#include <algorithm>
#include <bit>
#include <cstring>

#include "sim/cpu/parallel.hpp"
#include "sim/cpu/sort.hpp"
#include "sim/models/grid/loops.hpp"
#include "sim/models/grid/stepper.hpp"

namespace motes::grid {

// `WithSimd::sum` is sum_piece on the best SIMD target, which each model's cpu.cpp instantiates.
template <class Physics, class WithSimd, class T>
class CpuStepper final : public StepperBase<Physics, T> {
 public:
  void generate(const StepContext& context) override {
    const Fill fill = Physics::fill(context.config);
    const Particles<T> particles = context.state.particles<T>();
    cpu::generate_in_pieces(context, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t i = begin; i < end; ++i)
        grid::generate(fill.lattice, fill.runs.data(), std::ssize(fill.runs), particles, i);
    });
  }

  bool prepare(const StepContext& context) override {
    const Params<T> params = this->params_for(context);
    context.timeline.time(sort_task(context.config), Track::worker, [&] { sort(context, params.cells); });
    context.timeline.time(build_task(context.config, params.cells.count()), Track::worker,
                          [&] { find_starts(context); });
    return Physics::sum(context.config, params,
                        [&](const auto& pass) { return this->run(context, params, pass); });
  }

  void integrate(const StepContext& context, VertexRanges ranges) override {
    const Params<T> params = this->params_for(context);
    const Particles<T> particles = context.state.particles<T>();
    const SortedArrays<T> from = sorted();
    const Vec3Array<T> acceleration = this->acceleration();
    const std::uint32_t* const ids = this->ids();
    cpu::for_each_particle(context, integrate_task(context.config, ranges.front().vertices != nullptr), ranges,
                           min_per_thread, [&](std::int64_t i, ParticleVertex* vertex) {
                             grid::integrate(params, from.template at<ScalarLanes<T>>(i), ids[i],
                                             acceleration.get(i), particles, i, vertex);
                           });
    this->advance_container(context);
  }

  void pack(const StepContext& context, VertexRanges ranges) override {
    const Params<T> params = this->params_for(context);
    const Particles<T> particles = context.state.particles<T>();
    cpu::for_each_particle(
        context, pack_task(context.config), ranges, min_per_thread,
        [&](std::int64_t i, ParticleVertex* vertex) { *vertex = vertex_of(params, particles, i); });
  }

  void recolour(const StepContext& context, VertexRanges ranges) override {
    cpu::recolour<T>(context, ranges, log_, this->shades(context));
  }

  [[nodiscard]] std::size_t scratch_bytes() const override {
    return StepperBase<Physics, T>::scratch_bytes() + sorted_.bytes() + sorter_.bytes() +
           starts_.capacity() * sizeof(std::uint32_t);
  }

 protected:
  void allocate(const StepContext& context, const Cells<T>& cells) override {
    sorted_.fit(MemorySpace::pageable, this->template bytes_of<T>(8));
    std::memset(sorted_.data(), 0, this->template bytes_of<T>(8));
    sorter_.items.resize(static_cast<std::size_t>(context.state.count));
    starts_ = std::vector<std::uint32_t>(cells.count() + 1);
  }

 private:
  using Item = cpu::Sorter<std::uint32_t>::Item;

  static constexpr std::int64_t min_per_thread = 2048;

  [[nodiscard]] SortedArrays<T> sorted() const {
    const auto array = [&](int k) { return sorted_.data<T>() + k * this->stride(); };
    return {{array(0), array(1), array(2)}, array(3), {array(4), array(5), array(6)}, array(7)};
  }

  void sort(const StepContext& context, const Cells<T>& cells) {
    const int threads = context.config.execution.stepping_threads();
    const Particles<T> particles = context.state.particles<T>();
    cpu::for_shares(threads, 0, context.state.count, min_per_thread, [&](std::int64_t begin, std::int64_t end) {
      for (auto i = static_cast<std::uint32_t>(begin); i < end; ++i)
        sorter_.items[i] = {cells.cell_of(particles.position.get(i)), i};
    });
    sorter_.sort(threads, static_cast<int>(std::bit_width(cells.count())));
    const SortedArrays<T> to = sorted();
    std::uint32_t* const ids = this->ids();
    cpu::for_shares(threads, 0, context.state.count, min_per_thread, [&](std::int64_t begin, std::int64_t end) {
      for (auto i = static_cast<std::uint32_t>(begin); i < end; ++i) {
        const std::uint32_t from = sorter_.items[i].index;
        to.position.set(i, particles.position.get(from));
        to.velocity.set(i, particles.velocity.get(from));
        to.radius[i] = particles.mass[from];
        ids[i] = particles.id[from];
      }
    });
  }

  // Marks where each cell's particles end, then fills in the empty cells with a running maximum.
  void find_starts(const StepContext& context) {
    const std::vector<Item>& items = sorter_.items;
    cpu::for_shares(
        context.config.execution.stepping_threads(), 0, std::ssize(starts_), 8 * min_per_thread,
        [&](std::int64_t begin, std::int64_t end) {
          std::fill(starts_.begin() + begin, starts_.begin() + end, 0);
          auto start = static_cast<std::uint32_t>(std::ranges::lower_bound(items, begin, {}, &Item::key) -
                                                  items.begin());
          for (std::uint32_t i = start; i < items.size() && items[i].key + 1 < end; ++i)
            starts_[items[i].key + 1] = i + 1;
          for (auto cell = static_cast<std::size_t>(begin); cell < static_cast<std::size_t>(end); ++cell)
            starts_[cell] = start = std::max(start, starts_[cell]);
        });
  }

  template <class Pass>
  bool run(const StepContext& context, const Params<T>& params, const Pass& pass) {
    const ExecutionConfig& execution = context.config.execution;
    const int threads = execution.stepping_threads();
    const std::int64_t size =
        round_up(std::clamp<std::int64_t>(params.count / (8 * threads), 128, 2048), array_padding);
    log_.fit(params.count);
    const std::int64_t pieces = (params.count + size - 1) / size;
    std::atomic<std::uint64_t> tested = 0;
    std::atomic<std::uint64_t> within_reach = 0;
    bool complete = false;
    context.timeline.time({Stage::kernel, Pass::cost.name}, Track::worker, [&] {
      complete = cpu::for_pieces(threads, pieces, [&](std::int64_t k) {
        if (context.control.cancelled()) return false;
        const Run particles{static_cast<std::uint32_t>(k * size),
                            static_cast<std::uint32_t>(std::min((k + 1) * size, params.count))};
        const Piece<Pass, T> piece{
            pass, &params, sorted(), starts_.data(), this->acceleration(), this->densities(), particles};
        log_.note(particles.begin, particles.end);
        const PairCounts counts =
            execution.backend == Backend::cpu ? WithSimd::sum(piece) : sum_piece<ScalarLanes<T>>(piece);
        tested += counts.tested;
        within_reach += counts.within_reach;
        context.control.report(k, pieces);
        return true;
      });
    });
    if (complete)
      context.timeline.add_work(pass_work(context.config, Pass::cost, static_cast<double>(tested),
                                          static_cast<double>(within_reach)));
    return complete;
  }

  cpu::WorkLog log_;
  Buffer sorted_;
  cpu::Sorter<std::uint32_t> sorter_;
  std::vector<std::uint32_t> starts_;
};

}  // namespace motes::grid
