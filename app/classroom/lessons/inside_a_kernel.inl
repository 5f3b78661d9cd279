namespace motes::lessons::inside_a_kernel {

void on_gpu(Bench& bench);
void in_child();

constexpr auto failed = "wrong: blocks of 2,048, unchecked";

#ifdef __CUDACC__
// [0] Printing from a kernel
__global__ void tell(int* out) {
  const int i = static_cast<int>(cuda::thread_index());
  out[i] = i * i;
  printf("block %u, thread %u has i = %d\n", blockIdx.x, threadIdx.x, i);
}
// [end]

__global__ void work(float* out, int rounds) {
  out[cuda::thread_index()] = chain(0, rounds);
}

// A kernel prints to the process's own output, so it gets a process of its
// own.
void in_child() {
  const OnGpu<int> out(std::vector<int>(6));
  tell<<<3, 2>>>(out.data());
  wait_for_gpu();
  const std::vector<int> back = out.get();
  require_right(back == std::vector{0, 1, 4, 9, 16, 25}, "the kernel");
  std::printf("read back:");
  for (const int value : back) std::printf(" %d", value);
  std::printf("\n");
}

void on_gpu(Bench& bench) {
  bench.pause();
  bench.readings.printed = bench.services.run_child();
  constexpr int count = 1 << 20;
  constexpr int rounds = 20'000;
  const OnGpu<float> array{std::vector<float>(count)};
  float* const out = array.data();
  cudaError_t error = cudaSuccess;
  bench.add(0, failed, bench.median_ms([&] {
    const double begin = now_ms();
    // [0] A block can have at most 1,024 threads
    work<<<count / 2048, 2048>>>(out, rounds);
    check(cudaDeviceSynchronize(), "waiting");  // succeeds!
    const double ms = now_ms() - begin;
    error = cudaGetLastError();  // only this tells
    // [end]
    return ms;
  }));
  bench.readings.facts["untouched"] =
      static_cast<double>(std::ranges::count(array.get(), 0.0F));
  bench.readings.printed.push_back(std::string("cudaGetLastError: ") +
                                   cudaGetErrorString(error));
  bench.add(0, "blocks of 256", bench.median_ms([&] {
    return wall_ms([&] {
      work<<<count / 256, 256>>>(out, rounds);
      wait_for_gpu();
    });
  }));
  require_right(is_chain(array.get().back(), rounds), "the kernel");
}
#else
Sentences explain(const Readings& got) {
  if (!got.has(failed)) return {};
  return {
      format("The launch with too large a block was {} than the real one, "
             "because it never ran: {} results were left untouched.",
             faster_or_slower(got.last(failed), got.last("blocks of 256")),
             format_short(got.facts.at("untouched"))),
      "Waiting reported nothing. Call cudaGetLastError after every launch, "
      "and read the results back before you believe a time.",
      "A kernel's printf arrives when the host waits, and blocks print in "
      "no fixed order. It is slow, so never time with it."};
}

Lesson lesson() {
  return {"inside-a-kernel",
          "Raising the block size from 256 to 2,048 makes a kernel far "
          "faster. What happened?",
          {"Better occupancy", "Fewer blocks to start", "Nothing ran"},
          {{Kind::bars, "A launch and a wait"}},
          explain,
          nullptr,
          MOTES_IF_CUDA(on_gpu),
          MOTES_IF_CUDA(in_child)};
}
#endif

}  // namespace motes::lessons::inside_a_kernel
