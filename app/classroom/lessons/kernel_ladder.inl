namespace motes::lessons::kernel_ladder {

void on_gpu(Bench& bench);

constexpr std::array rungs{"naive", "rsqrt", "tiles in shared memory",
                           "four bodies a thread", "Motes's own"};

#ifdef __CUDACC__
template <bool Quick>
__device__ void pull(const Float4 own, const Float4 other, float e2,
                     Float4& a) {
  const float x = other.x - own.x;
  const float y = other.y - own.y;
  const float z = other.z - own.z;
  const float r2 = e2 + x * x + y * y + z * z;
  float f = 0;
  if constexpr (Quick) {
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

template <bool Quick>
__global__ void plain(const Float4* p, int n, float e2, Float4* out) {
  const auto i = cuda::thread_index();
  const Float4 own = p[i];
  Float4 a{};
  for (int j = 0; j < n; ++j) pull<Quick>(own, p[j], e2, a);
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
    // [0] Tiles, and several bodies a thread
    __syncthreads();
    tile[threadIdx.x] = p[base + threadIdx.x];
    __syncthreads();
#pragma unroll 16
    for (const Float4 other : tile) {
      for (int b = 0; b < Bodies; ++b) pull<true>(own[b], other, e2, a[b]);
    }
    // [end]
  }
  for (int b = 0; b < Bodies; ++b) out[first + b] = a[b];
}

void on_gpu(Bench& bench) {
  const int n = std::min(
      bench.machine.gpu(bench.device).multiprocessors * 3072, 1 << 19);
  const SimulationConfig config = bench.config("plummer", n, Backend::gpu);
  const Cluster cluster(config);
  const OnGpu points(cluster.points);
  GpuCeilings ceilings;
  cuda::measure_roof(bench.device, ceilings);
  const Roof& roof = ceilings.roof;

  // [1] The last rung computes each pair once, so it does less
  const auto flops = [&](int rung) {
    return (rung < 4 ? gravity::flops_per_interaction
                     : gravity::flops_per_pair / 2) *
           n * n;
  };
  // Bytes that its threads ask of global memory:
  const auto bytes = [&](int sharing) { return 16.0 * n * n / sharing; };
  // [end]
  const auto report = [&](int rung, double ms, int sharing) {
    bench.add(0, rungs.at(rung), ms);
    bench.add(1, std::string(rungs.at(rung)) + " ",
              flops(rung) / bytes(sharing), flops(rung) / ms / 1e6);
  };
  const std::array kernels{plain<false>, plain<true>, tiled<1>, tiled<4>};
  for (int rung = 0; rung < 4; ++rung) {
    const OnGpu<Float4> out{std::vector<Float4>(n)};
    const int each = rung == 3 ? 4 : 1;
    const float e2 = cluster.softening * cluster.softening;
    const double ms = event_ms(bench, [&] {
      kernels.at(rung)<<<n / 128 / each, 128>>>(points.data(), n, e2,
                                                out.data());
    });
    cluster.check(out.get(), rungs.at(rung));
    report(
        rung, ms,
        rung < 2 ? 32 : 128 * each);  // one load serves a warp, or a block
  }
  Simulation simulation(config);
  cluster.check(simulation.accelerations(), rungs[4]);
  // A load serves a tile of 1,024, in both directions.
  report(4, bench.step_ms(simulation), 2048);

  const double top = roof.f32_flops_per_s / 1e9;
  const double ridge = roof.f32_flops_per_s / roof.bytes_per_s;
  for (const double x : {ridge / 10, ridge, 100 * ridge})
    bench.add(1, "the roof", x, top * std::min(x / ridge, 1.0));
  bench.readings.facts = {
      {"bodies", n},
      {"share", flops(4) / bench.readings.last(rungs[4]) / 1e6 / top}};
}
#else
Sentences explain(const Readings& got) {
  if (!got.has(rungs[0])) return {};
  std::string each;
  for (std::size_t k = 1; k < rungs.size(); ++k)
    each += format(
        "{}{}, {}", k > 1 ? "; " : "", rungs.at(k),
        faster_or_slower(got.last(rungs.at(k)), got.last(rungs.at(k - 1))));
  return {format("For {} bodies, each rung against the one before: {}. All "
                 "agreed with a float64 sum.",
                 format_count(std::llround(got.facts.at("bodies"))), each),
          format("The last computes each pair once. It was {} than the "
                 "first, and reached {:.0f}% of the measured arithmetic "
                 "rate. It cannot reach all of it: only half of its "
                 "instructions are multiply-adds.",
                 faster_or_slower(got.last(rungs[4]), got.last(rungs[0])),
                 100 * got.facts.at("share")),
          "The bodies fit in the cache, so even the plain kernels are "
          "limited by instructions and not by memory. Measure each change: "
          "a famous one may gain nothing."};
}

Lesson lesson() {
  return {"kernel-ladder",
          "Which change speeds up a naive gravity kernel most?",
          {"A reciprocal square root", "Tiles in shared memory",
           "Several bodies a thread"},
          {{Kind::bars, "The forces of one step"},
           {Kind::lines, "On the roofline", "GFLOP/s", "flops a byte"}},
          explain,
          nullptr,
          MOTES_IF_CUDA(on_gpu)};
}
#endif

}  // namespace motes::lessons::kernel_ladder
