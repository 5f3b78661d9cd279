namespace motes::lessons::accuracy {

void on_gpu(Bench& bench);

constexpr std::array checkpoints{1, 10, 100, 300, 1'000, 3'000, 10'000};

inline void run_to(const Bench& bench, Simulation& simulation, int steps) {
  while (std::lround(simulation.time() /
                     simulation.config().step_length()) < steps) {
    simulation.step();
    simulation.timeline().take();
  }
  bench.pause();
}

// The same cluster on two backends, which round their sums differently.
inline void measure_parting(Bench& bench, Backend backend,
                            const char* name) {
  // [1] The same bodies, the same law
  Simulation one(bench.config("plummer", 128, Backend::cpu_scalar));
  Simulation other(bench.config("plummer", 128, backend));
  // [end]
  for (const int steps : checkpoints) {
    run_to(bench, one, steps);
    run_to(bench, other, steps);
    const std::vector<Body> a = one.bodies();
    const std::vector<Body> b = other.bodies();
    double apart = 0;
    for (std::size_t i = 0; i < a.size(); ++i)
      apart += length(a[i].position - b[i].position) /
               static_cast<double>(a.size());
    require_right(steps > 10 || apart < 1e-5, name);
    bench.add(1, name, steps, apart);
  }
  require_right(force_error(other).value().p99 < 1e-4, name);
}

#ifdef __CUDACC__
void on_gpu(Bench& bench) {
  measure_parting(bench, Backend::gpu, "GPU against scalar CPU");
}
#else
double energy_of(const Simulation& simulation) {
  const Diagnostics now = diagnose(simulation);
  return now.totals.kinetic_energy() + now.potential_energy.value();
}

void on_cpu(Bench& bench) {
  for (const char* integrator : {"euler", "leapfrog"}) {
    for (const Precision precision : {Precision::f32, Precision::f64}) {
      // [0] Three bodies on a figure of eight
      SimulationConfig config =
          bench.config("figure-eight", 3, Backend::cpu);
      config.parameters.set("dt", 0.0002);
      config.parameters.set("integrator", integrator);
      config.precision = precision;
      // [end]
      Simulation simulation(config);
      const double start = energy_of(simulation);
      require_right(close_to(start, -1.28714199, 1e-6), "the figure eight");
      for (const int steps : {100, 1'000, 10'000, 100'000}) {
        run_to(bench, simulation, steps);
        bench.add(0, format("{}, {}", integrator, name_of(precision)),
                  steps, std::abs(energy_of(simulation) / start - 1));
      }
    }
  }
  measure_parting(bench, Backend::cpu, "SIMD against scalar CPU");
}

Sentences explain(const Readings& got) {
  const char* const pair = got.has("GPU against scalar CPU")
                               ? "GPU against scalar CPU"
                               : "SIMD against scalar CPU";
  return {format("After 100,000 steps, Euler's energy was off by {:.1e} in "
                 "f64, and leapfrog's by {:.1e} in f32. {}",
                 got.last("euler, f64"), got.last("leapfrog, f32"),
                 got.last("leapfrog, f32") < got.last("euler, f64")
                     ? "The better method beat the better numbers."
                     : "Here rounding outweighed the method."),
          format("With leapfrog, f64 brought that to {:.1e}: more digits "
                 "help only once the method's own error is small.",
                 got.last("leapfrog, f64")),
          format("{}: bodies were {:.1e} apart after 10 steps, and {:.1e} "
                 "after 10,000, in a cluster of size 1. Both pass the "
                 "float64 check of their forces.",
                 pair, got.at(pair, 10), got.last(pair)),
          "They round differently, and chaos multiplies any difference. "
          "Compare a few steps, or conserved quantities, and never distant "
          "positions."};
}

Lesson lesson() {
  return {"accuracy",
          "Which keeps an orbit's energy better: Euler in float64, or "
          "leapfrog in float32?",
          {"Euler in float64", "Leapfrog in float32", "They are alike"},
          {{Kind::lines, "Drift of the energy", "relative", "steps"},
           {Kind::lines, "Two right runs part", "apart", "steps"}},
          explain,
          on_cpu,
          MOTES_IF_CUDA(on_gpu)};
}
#endif

}  // namespace motes::lessons::accuracy
