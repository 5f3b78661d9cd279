namespace motes::lessons::transfers {

void on_gpu(Bench& bench);

constexpr int count = 1 << 24;
constexpr auto moved_to_cpu = "CPU, all threads";
constexpr auto alone = "the kernel alone";
constexpr auto pageable = "with pageable copies";
constexpr auto pinned = "with pinned copies";
constexpr auto overlapped = "in chunks, on streams";
constexpr auto staying = "staying for 100 steps, each";

#ifdef __CUDACC__
// [0] The kernel
__global__ void add_one(float* x) {
  x[cuda::thread_index()] += 1;
}
// [end]

// A chunk's stream, and the moments between its three stages.
struct Chunk {
  explicit Chunk(int device) : queue(device) {}

  GpuQueue queue;
  std::array<Event, 4> marks;
};

void there_and_back(const Chunk& chunk, float* host, float* x, int n,
                    int steps) {
  const GpuQueue& queue = chunk.queue;
  chunk.marks[0].record(queue.stream());
  // [0] With its copies
  queue.copy(x, host, n * sizeof(float));
  // [end]
  chunk.marks[1].record(queue.stream());
  // [0] ...
  for (int k = 0; k < steps; ++k)
    add_one<<<n / 256, 256, 0, queue.stream()>>>(x);
  // [end]
  chunk.marks[2].record(queue.stream());
  // [0] ...
  queue.copy(host, x, n * sizeof(float));
  // [end]
  chunk.marks[3].record(queue.stream());
}

void measure_delivery(Bench& bench) {
  for (const Transfer mode :
       {Transfer::round_trip, Transfer::pinned, Transfer::interop}) {
    SimulationConfig config =
        bench.config("tidal", 2'000'000, Backend::gpu);
    config.execution.transfer = mode;
    bench.pause();
    if (const auto ms = bench.services.delivered_ms(config))
      bench.add(2, std::string(name_of(mode)), *ms);
  }
}

void on_gpu(Bench& bench) {
  const OnGpu<float> array{std::vector<float>(count)};
  float* const x = array.data();
  std::vector<std::unique_ptr<Chunk>> chunks(8);
  for (auto& chunk : chunks) chunk = std::make_unique<Chunk>(bench.device);
  bench.add(0, alone,
            event_ms(bench, [&] { add_one<<<count / 256, 256>>>(x); }));

  const auto measure = [&](const char* name, MemorySpace space, int parts,
                           int steps) {
    const Buffer buffer(space, count * sizeof(float));
    auto* const host = buffer.data<float>();
    std::fill_n(host, count, 0);
    float expected = 0;
    const double ms = bench.median_ms([&] {
      expected += static_cast<float>(steps);
      const double begin = now_ms();
      // [1] Each chunk has a stream of its own
      const int n = count / parts;
      for (int k = 0; k < parts; ++k)
        there_and_back(*chunks[k], host + k * n, x + k * n, n, steps);
      wait_for_gpu();
      // [end]
      return now_ms() - begin;
    });
    require_right(std::count(host, host + count, expected) == count, name);
    bench.add(0, name, ms / steps);
  };
  measure(pageable, MemorySpace::pageable, 1, 1);
  measure(pinned, MemorySpace::pinned, 1, 1);
  measure(overlapped, MemorySpace::pinned, 8, 1);
  const Event& origin = chunks[0]->marks[0];
  constexpr std::array stages{"upload", "kernel", "download"};
  for (const auto& chunk : chunks) {
    for (std::size_t k = 0; k < 3; ++k)
      bench.add(1, stages.at(k), chunk->marks.at(k).ms_since(origin),
                chunk->marks.at(k + 1).ms_since(origin));
  }
  measure(staying, MemorySpace::pinned, 1, 100);
  measure_delivery(bench);
}
#else
void on_cpu(Bench& bench) {
  std::vector<float> x(count);
  float expected = 0;
  bench.add(0, moved_to_cpu, bench.median_ms([&] {
    ++expected;
    return wall_ms([&] {
      cpu::for_shares(bench.machine.threads, 0, count, 1024,
                      [&](std::int64_t begin, std::int64_t end) {
                        for (std::int64_t i = begin; i < end; ++i)
                          x[i] += 1;
                      });
    });
  }));
  require_right(all_are(x, expected), moved_to_cpu);
}

Sentences explain(const Readings& got) {
  const double cpu = got.last(moved_to_cpu);
  if (!got.has(alone))
    return {format("The CPU added 1 to 64 MiB of numbers in {}.",
                   format_ms(cpu))};
  Sentences said{
      format("Alone, the kernel was {} than the CPU on all its threads. "
             "With its copies it was {}.",
             faster_or_slower(got.last(alone), cpu),
             faster_or_slower(got.last(pageable), cpu)),
      format("Pinned memory made that {}, and chunks on streams {} again, "
             "for which the bus must carry both ways at once.",
             faster_or_slower(got.last(pinned), got.last(pageable)),
             faster_or_slower(got.last(overlapped), got.last(pinned))),
      format("The real cure is not to copy: staying on the GPU for 100 "
             "steps was {} than the CPU.",
             faster_or_slower(got.last(staying), cpu))};
  said.push_back(got.has("interop")
                     ? format("To be drawn, results need not leave it "
                              "either: interop was {} than pinned copies.",
                              faster_or_slower(got.last("interop"),
                                               got.last("pinned")))
                     : "Interop would draw the results where they are, but "
                       "does not work here; `motes doctor` says why.");
  return said;
}

Lesson lesson() {
  return {
      "transfers",
      "The GPU adds 1 to 16 million numbers. Counting the copies, does it "
      "beat the CPU?",
      {"Easily", "Narrowly", "No"},
      {{Kind::bars, "One step"},
       {Kind::timeline, "Eight chunks, as they ran or waited their turn"},
       {Kind::bars,
        "A step of Motes's own 2M particles, until OpenGL has them"}},
      explain,
      on_cpu,
      MOTES_IF_CUDA(on_gpu)};
}
#endif

}  // namespace motes::lessons::transfers
