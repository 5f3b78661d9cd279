namespace motes::lessons::algorithm {

void on_gpu(Bench& bench);

// Until a step is too long to measure in a lesson.
inline void measure(Bench& bench, Backend backend, const char* model,
                    const std::string& name, double longest_ms) {
  for (const int count :
       {1'000, 3'000, 10'000, 30'000, 100'000, 300'000, 1'000'000}) {
    // [0] Only the model and the processor differ
    const SimulationConfig plummer =
        bench.config("plummer", count, backend);
    Simulation simulation(
        with_model(plummer, builtin_models().find(model)));
    const double ms = bench.step_ms(simulation);
    // [end]
    bench.add(0, name, count, ms);
    if (count == 10'000) {
      const ForceError error = force_error(simulation).value();
      require_right(error.p99 < 0.01, name);
      bench.readings.facts[name] = error.p50;
    }
    if (ms > longest_ms && count >= 10'000) break;
  }
}

#ifdef __CUDACC__
void on_gpu(Bench& bench) {
  measure(bench, Backend::gpu, "nbody", "GPU, direct", 70);
  measure(bench, Backend::gpu, "tree", "GPU, tree", 20);
}
#else
void on_cpu(Bench& bench) {
  measure(bench, Backend::cpu, "nbody", "CPU, direct", 20);
  measure(bench, Backend::cpu, "tree", "CPU, tree", 150);
}

std::string contest(const Readings& got, const char* challenger,
                    const char* baseline) {
  const Curve other = got.curve(baseline);
  const Curve own = got.curve(challenger);
  if (const auto from = crossover(other, own, &CurvePoint::kernel_ms))
    return format(R"("{}" overtook "{}" at about {} bodies.)", challenger,
                  baseline, format_rough(*from));
  const double count =
      std::min(own.points.back().count, other.points.back().count);
  return format(
      "\"{}\" and \"{}\" did not cross. At {} bodies, the most that both "
      "reached, the first was {}.",
      challenger, baseline, format_short(count),
      faster_or_slower(got.at(challenger, count), got.at(baseline, count)));
}

Sentences explain(const Readings& got) {
  Sentences said{contest(got, "CPU, tree", "CPU, direct")};
  if (got.has("GPU, direct"))
    said = {contest(got, "CPU, tree", "GPU, direct"),
            contest(got, "GPU, tree", "GPU, direct")};
  said.push_back(
      format("N log N beats N squared in the end, on any hardware. The "
             "price at 10,000 bodies was a median force error of {:.1e}, "
             "against {:.1e} for the direct sum.",
             got.facts.at("CPU, tree"), got.facts.at("CPU, direct")));
  return said;
}

Lesson lesson() {
  return {"algorithm",
          "The GPU sums every pair; the CPU uses a tree. Can the CPU win?",
          {"Never", "For few bodies", "For many bodies"},
          {{Kind::lines, "A step of a star cluster", "ms", "bodies"}},
          explain,
          on_cpu,
          MOTES_IF_CUDA(on_gpu)};
}
#endif

}  // namespace motes::lessons::algorithm
