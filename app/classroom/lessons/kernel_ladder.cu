#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "app/classroom/lessons/catalogue.hpp"
#include "app/classroom/lessons/support.hpp"
#include "sim/base/text.hpp"
#include "sim/ceilings/ceilings.hpp"
#include "sim/models/gravity/law.hpp"
#if MOTES_CUDA
#include "app/classroom/lessons/gpu_support.cuh"
#endif

namespace motes::lessons {
namespace {
namespace kernel_ladder {

constexpr std::array versions{"naive", "rsqrt", "tiles in shared memory",
                              "four bodies a thread", "Motes's own"};

#if MOTES_CUDA
template <bool Rsqrt>
__device__ void attract(const Float4 own, const Float4 other, float e2,
                        Float4& a) {
  const float x = other.x - own.x;
  const float y = other.y - own.y;
  const float z = other.z - own.z;
  const float r2 = e2 + x * x + y * y + z * z;
  float f = 0;
  if constexpr (Rsqrt) {
    // [0] rsqrt
    const float s = rsqrtf(r2);
    f = other.w * s * s * s;
    // [end]
  } else {
    // [0] Naive
    f = other.w / (r2 * sqrtf(r2));
    // [end]
  }
  a = {a.x + f * x, a.y + f * y, a.z + f * z, 0};
}

template <bool Rsqrt>
__global__ void plain(const Float4* p, int n, float e2, Float4* out) {
  const auto i = cuda::thread_index();
  const Float4 own = p[i];
  Float4 a{};
  for (int j = 0; j < n; ++j) attract<Rsqrt>(own, p[j], e2, a);
  out[i] = a;
}

template <int Bodies>
__global__ void tiled(const Float4* p, int n, float e2, Float4* out) {
  __shared__ Float4 tile[128];
  const auto first = cuda::thread_index() * Bodies;
  Float4 own[Bodies];
  Float4 a[Bodies] = {};
  for (int b = 0; b < Bodies; ++b) own[b] = p[first + b];
  for (int base = 0; base < n; base += 128) {
    // [0] Tiles, and several bodies per thread
    __syncthreads();
    tile[threadIdx.x] = p[base + threadIdx.x];
    __syncthreads();
#pragma unroll 16
    for (const Float4 other : tile) {
      for (int b = 0; b < Bodies; ++b)
        attract<true>(own[b], other, e2, a[b]);
    }
    // [end]
  }
  for (int b = 0; b < Bodies; ++b) out[first + b] = a[b];
}

void on_gpu(Bench& bench) {
  const int n = std::min(bench.gpu().multiprocessors * 3072, 1 << 19);
  const SimulationConfig config = bench.config("plummer", n, Backend::gpu);
  const Cluster cluster(config);
  const DeviceArray points(cluster.points);
  GpuCeilings ceilings;
  ceilings.roof = measure_gpu_roof(Backend::gpu, bench.device);
  const Roof& roof = ceilings.roof;

  // [1] The last version computes each pair once, so it does less work
  const auto flops = [&](int version) {
    return (version < 4 ? gravity::flops_per_interaction
                        : gravity::flops_per_pair / 2) *
           n * n;
  };
  // Bytes that the threads load from global memory:
  const auto bytes = [&](int sharing) { return 16.0 * n * n / sharing; };
  // [end]
  const auto report = [&](int version, Estimate ms, int sharing) {
    bench.add(0, versions.at(version), ms);
    bench.add(1, std::string(versions.at(version)) + " ",
              flops(version) / bytes(sharing),
              Estimate{flops(version) / 1e6} / ms);
  };
  const std::array kernels{plain<false>, plain<true>, tiled<1>, tiled<4>};
  for (int version = 0; version < 4; ++version) {
    const DeviceArray<Float4> out{std::vector<Float4>(n)};
    const int each = version == 3 ? 4 : 1;
    const float e2 = cluster.softening * cluster.softening;
    const Estimate ms = event_ms(bench, [&] {
      kernels.at(version)<<<n / 128 / each, 128>>>(points.data(), n, e2,
                                                   out.data());
    });
    cluster.check(out.get(), versions.at(version));
    // One load serves a whole warp, or with tiles a whole block.
    report(version, ms, version < 2 ? 32 : 128 * each);
  }
  Simulation simulation(config);
  cluster.check(simulation.accelerations(), versions[4]);
  // A load serves a tile of 1,024, in both directions.
  report(4, bench.step_ms(simulation), 2048);

  const double top = roof.f32_flops_per_s / 1e9;
  const double ridge = roof.f32_flops_per_s / roof.bytes_per_s;
  for (const double x : {ridge / 10, ridge, 100 * ridge})
    bench.add(1, "the roof", x, {top * std::min(x / ridge, 1.0)});
  bench.readings.facts = {
      {"bodies", n},
      {"share",
       flops(4) / bench.readings.last(versions[4]).value / 1e6 / top}};
}
#endif

Sentences explain(const Readings& got) {
  if (!got.has(versions[0])) return {};
  std::string list;
  std::vector<Estimate> gains;
  for (std::size_t k = 1; k < versions.size(); ++k) {
    gains.push_back(got.last(versions.at(k - 1)) /
                    got.last(versions.at(k)));
    list += fmt::format("{}{}, {}", k > 1 ? "; " : "",
                        series_label(versions.at(k)),
                        describe_speed_up(gains.back()));
  }
  const Estimate overall = got.last(versions[0]) / got.last(versions[4]);
  return {
      got.conclude(
          "each optimisation", gains,
          fmt::format("For {} bodies, each version against the one before: "
                      "{}. All agreed with a float64 sum.",
                      format_count(std::llround(got.facts.at("bodies"))),
                      list)),
      got.conclude(
          "the overall speed-up", {overall},
          fmt::format("The last version computes each pair once. It was {} "
                      "than the first, and reached {:.0f}% of the measured "
                      "arithmetic rate. It cannot reach all of it, because "
                      "only half of its instructions are multiply-adds.",
                      describe_speed_up(overall),
                      100 * got.facts.at("share"))),
      "The bodies fit in the cache, so even the plain kernels are limited "
      "by instructions and not by memory. Measure each change, because a "
      "well-known optimisation may gain nothing."};
}

Answer answer(const Readings& got) {
  if (!got.has(versions[0])) return {};
  const auto gain = [&](std::size_t k) {
    return got.last(versions.at(k)) / got.last(versions.at(k + 1));
  };
  for (std::size_t k = 0; k < 3; ++k) {
    const auto beats = [&](std::size_t other) {
      return got.band_of(gain(k) / gain(other % 3), {{1}}).has_value();
    };
    if (beats(k + 1) && beats(k + 2)) return k;
  }
  return {};
}

}  // namespace kernel_ladder
}  // namespace

Lesson kernel_ladder_lesson() {
  using namespace kernel_ladder;
  return {
      .name = "kernel-ladder",
      .question = "Which change speeds up a naive gravity kernel most?",
      .predictions = {"A reciprocal square root", "Tiles in shared memory",
                      "Several bodies per thread"},
      .figures = {{Figure::Kind::bars, "The forces of one step"},
                  {Figure::Kind::lines, "On the roofline", "GFLOP/s",
                   "flops per byte"}},
      .explain = explain,
      .answer = answer,
      .on_gpu = MOTES_IF_CUDA(on_gpu)};
}

}  // namespace motes::lessons
