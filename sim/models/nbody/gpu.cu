#include "sim/models/gravity/gpu.cuh"
#include "sim/models/nbody/params.hpp"

namespace motes::nbody {
namespace {

using gravity::PointMass;

constexpr int tile_size = 256;  // sources in shared memory at a time

// One launch: every target under sources [first_source, end_source), which the grid's rows share out.
template <class T>
struct Pass {
  const PointMass<T>* points;
  std::int64_t padded_count;
  std::int64_t first_source;
  std::int64_t end_source;
  std::int64_t sources_per_row;
  T softening_squared;
  Vec3Array<T> sums;  // `padded_count` for each row; added to, unless first_source is 0
};

// Each thread holds `Bodies` targets, so that one read of shared memory serves that many interactions.
template <class T, int Bodies>
__global__ void forces_kernel(const Pass<T> pass) {
  __shared__ PointMass<T> tile[tile_size];
  const std::int64_t first_target = std::int64_t{blockIdx.x} * blockDim.x * Bodies + threadIdx.x;

  Vec3<T> positions[Bodies];
  Vec3<T> sums[Bodies];
  for (int b = 0; b < Bodies; ++b) {
    const std::int64_t i = first_target + b * blockDim.x;
    positions[b] = pass.points[i < pass.padded_count ? i : 0].position;
    sums[b] = {0, 0, 0};
  }

  const std::int64_t begin = pass.first_source + blockIdx.y * pass.sources_per_row;
  const std::int64_t end = min(begin + pass.sources_per_row, pass.end_source);
  for (std::int64_t base = begin; base < end; base += tile_size) {
    const int sources = static_cast<int>(min(std::int64_t{tile_size}, end - base));
    __syncthreads();
    for (unsigned k = threadIdx.x; k < static_cast<unsigned>(sources); k += blockDim.x)
      tile[k] = pass.points[base + k];
    __syncthreads();
    // Counts are padded, so the unrolled loop needs no remainder.
    for (int k = 0; k < sources; k += 16) {
#pragma unroll
      for (int u = 0; u < 16; ++u) {
        const PointMass<T> source = tile[k + u];
#pragma unroll
        for (int b = 0; b < Bodies; ++b)
          sums[b] += gravity::attraction(positions[b], source, pass.softening_squared);
      }
    }
  }

  for (int b = 0; b < Bodies; ++b) {
    const std::int64_t i = first_target + b * blockDim.x;
    if (i >= pass.padded_count) break;
    const std::int64_t slot = blockIdx.y * pass.padded_count + i;
    pass.sums.set(slot, pass.first_source == 0 ? sums[b] : sums[b] + pass.sums.get(slot));
  }
}

// In a fixed order, unlike atomics, so that a run repeats bit for bit.
template <class T>
__global__ void add_rows_kernel(const Vec3Array<T> rows, int row_count, std::int64_t padded_count,
                                const Vec3Array<T> attractions) {
  const std::int64_t i = cuda::thread_index();
  if (i >= padded_count) return;
  Vec3<T> sum{0, 0, 0};
  for (int row = 0; row < row_count; ++row) sum += rows.get(row * padded_count + i);
  attractions.set(i, sum);
}

struct LaunchShape {
  int bodies_per_thread;
  dim3 grid;
  std::int64_t sources_per_row;
  std::int64_t sources_per_launch;
};

template <class T>
LaunchShape choose_shape(const GpuInfo& gpu, std::int64_t padded_count, int block_size) {
  // A multiprocessor manages about 8 interactions a cycle. Launches are to last some 20 ms.
  const double rate =
      8 * gpu.multiprocessors * gpu.clock_hz / (sizeof(T) == sizeof(float) ? 1 : 2 * gpu.fp64_slowdown);
  const auto affordable = static_cast<std::int64_t>(0.02 * rate / static_cast<double>(padded_count));
  const std::int64_t launches =
      cuda::blocks_for(padded_count, std::max<std::int64_t>(affordable, array_padding));
  const std::int64_t sources = cuda::blocks_for(padded_count, launches);

  const int bodies = padded_count >= std::int64_t{gpu.multiprocessors} * 32 ? 4 : 1;
  const unsigned columns = cuda::blocks_for(padded_count, std::int64_t{block_size} * bodies);
  // Many more blocks than fit at once, so that the last, partly filled wave costs little.
  const std::int64_t blocks =
      std::int64_t{16} * gpu.multiprocessors * gpu.threads_per_multiprocessor / block_size;
  const std::int64_t least = bodies == 1 ? array_padding : tile_size;
  const std::int64_t per_row = round_up(cuda::blocks_for(sources, cuda::blocks_for(blocks, columns)), least);
  const unsigned rows = cuda::blocks_for(sources, per_row);
  return {bodies, dim3(columns, rows), per_row, per_row * rows};
}

template <class T>
class GpuStepper final : public gravity::GpuStepper<T> {
 public:
  [[nodiscard]] std::size_t scratch_bytes() const override {
    return gravity::GpuStepper<T>::scratch_bytes() + rows_.bytes();
  }

  [[nodiscard]] std::optional<double> occupancy() const override { return last_launch_.occupancy(); }

 protected:
  Workers workers(const StepContext& context) override {
    const std::int64_t padded = round_up(context.state.count, array_padding);
    return cuda::in_blocks(
        context, choose_shape<T>(context.gpu->info(), padded, context.setup.path.block_size).bodies_per_thread);
  }

  bool sum_attractions(const StepContext& context, const gravity::Params<T>& params) override {
    GpuQueue& gpu = *context.gpu;
    const int block_size = context.setup.path.block_size;
    const std::int64_t padded = this->padded_count();
    const LaunchShape shape = choose_shape<T>(gpu.info(), padded, block_size);
    const bool split = shape.grid.y > 1;
    const std::int64_t slots = split ? padded * shape.grid.y : 0;
    rows_.fit(Space::device, 3 * static_cast<std::size_t>(slots) * sizeof(T));
    const Vec3Array<T> sums = split ? vectors_in<T>(rows_, slots) : this->attractions();
    const auto kernel = shape.bodies_per_thread == 1 ? forces_kernel<T, 1> : forces_kernel<T, 4>;
    last_launch_.note(context, kernel);

    for (std::int64_t first = 0; first < padded; first += shape.sources_per_launch) {
      if (first > 0) gpu.wait();
      if (context.control.cancelled()) return false;
      context.control.report(first, padded);
      const std::int64_t end = std::min(first + shape.sources_per_launch, padded);
      const Pass<T> pass{this->workspace().points, padded, first, end, shape.sources_per_row,
                         params.softening_squared, sums};
      gpu.time(forces_task(context.setup, std::min(end, params.count) - first), [&] {
        kernel<<<shape.grid, static_cast<unsigned>(block_size), 0, gpu.stream()>>>(pass);
        if (split && end == padded) {
          cuda::launch(context, add_rows_kernel<T>, padded, sums, static_cast<int>(shape.grid.y), padded,
                       this->attractions());
        }
      });
    }
    return true;
  }

 private:
  Buffer rows_;
  cuda::LaunchRecord last_launch_;
};

}  // namespace

std::unique_ptr<Stepper> make_gpu(const Setup& setup) {
  return make_in_precision<GpuStepper>(setup);
}

}  // namespace motes::nbody
