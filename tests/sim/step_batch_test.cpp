#include "sim/simulation/timed_step.hpp"
#include "tests/support/fixtures.hpp"

namespace motes::test {
namespace {

class StepBatches : public OnEachBackend {};

TEST_P(StepBatches, GiveTheResultsAndTheTasksOfSingleSteps) {
  for (const char* scene : {"tidal", "plummer", "cube", "galaxies", "ball-pit", "hourglass", "dam-break"}) {
    const SimulationConfig config = scene_config(scene, 1025, GetParam());
    if (why_unsupported(config)) continue;
    Simulation batched(config);
    Simulation single(config);
    ASSERT_TRUE(batched.step() && single.step());
    batched.timeline().take();
    single.timeline().take();
    std::vector<TimedStep> steps;
    ASSERT_TRUE(timed_steps(batched, 7, nullptr, steps));
    ASSERT_EQ(steps.size(), 7U);
    for (std::size_t k = 0; k < steps.size(); ++k) {
      const TimedStep alone = timed_step(single, nullptr).value();
      const auto same = [](const Span& a, const Span& b) { return a.task.same_as(b.task); };
      EXPECT_TRUE(std::ranges::equal(steps[k].spans, alone.spans, same)) << scene << " " << k;
      EXPECT_EQ(steps[k].begin_ms, k == 0 ? steps[0].begin_ms : steps[k - 1].end_ms);
    }
    EXPECT_EQ(batched.time(), single.time());
    EXPECT_EQ(relative_error(batched.bodies(), single.bodies()), 0) << scene;
  }
}

TEST_P(StepBatches, StopAtAWholeStepWhenCancelled) {
  const SimulationConfig config = scene_config("plummer", 1025, GetParam());
  Simulation simulation(config);
  simulation.control().poll = [&] {
    if (simulation.time() > 2.5 * config.step_length()) simulation.control().cancel();
  };
  std::vector<TimedStep> steps;
  EXPECT_FALSE(timed_steps(simulation, 100, nullptr, steps));
  EXPECT_EQ(steps.size(), 3U);
  EXPECT_EQ(relative_error(simulation.bodies(), bodies_after(config, 3)), 0);
}

// The counts lie on both sides of those at which CUDA changes its sort and its threads per particle.
TEST_P(StepBatches, RepeatSingleStepsWithSolidsInletsAndGaugeReadings) {
  for (const char* scene : {"boats", "sand-pile", "impact"}) {
    for (const int count : {3'001, 40'001}) {
      if (count > 10'000 && GetParam() != Backend::gpu) continue;
      const SimulationConfig config = scene_config(scene, count, GetParam());
      Simulation batched(config);
      for (int batch = 0; batch < 3; ++batch) {
        std::vector<TimedStep> steps;
        ASSERT_TRUE(timed_steps(batched, 5, nullptr, steps));
        const bool as_graphs = GetParam() == Backend::gpu && batch > 0;
        EXPECT_EQ(steps[3].spans.back().is_estimated, as_graphs) << scene;
        EXPECT_FALSE(steps[4].spans.back().is_estimated) << scene;
        static_cast<void>(batched.read_gauges());
      }
      EXPECT_EQ(relative_error(batched.bodies(), bodies_after(config, 15)), 0) << scene << " " << count;
    }
  }
}

ON_EACH_BACKEND(StepBatches);

class CountingSink final : public VertexSink {
 public:
  void open_early(const StepContext& /*context*/) override { ++opened_early; }
  VertexRanges open(const StepContext& context) override {
    vertices_.fit(context.state.space(), context.state.count * sizeof(ParticleVertex));
    range_ = {0, context.state.count, vertices_.data<ParticleVertex>()};
    return {&range_, 1};
  }
  void close(const StepContext& /*context*/) override { ++closed; }

  int opened_early = 0;
  int closed = 0;

 private:
  Buffer vertices_;
  VertexRange range_{};
};

TEST(GraphsOnGpu, StopAtAWholeStepWhenCancelledAndCloseTheSink) {
  SKIP_WITHOUT_GPU();
  const SimulationConfig config = scene_config("dam-break", 20'001, Backend::gpu);
  Simulation simulation(config);
  ASSERT_TRUE(simulation.step());
  simulation.control().poll = [&] {
    if (simulation.time() > 5.5 * config.step_length()) simulation.control().cancel();
  };
  CountingSink sink;
  std::vector<TimedStep> steps;
  EXPECT_FALSE(timed_steps(simulation, 100, &sink, steps));
  EXPECT_EQ(steps.size(), 5U);
  EXPECT_EQ(sink.opened_early, 1);
  EXPECT_EQ(sink.closed, 1);
  simulation.control().poll = nullptr;
  simulation.control().reset();
  ASSERT_TRUE(timed_steps(simulation, 10, &sink, steps));
  EXPECT_EQ(relative_error(simulation.bodies(), bodies_after(config, 16)), 0);
}

// From this count on, the sort keeps several copies of its tiles' counts.
TEST(GraphsOnGpu, MatchTheCpuAtOverEightMillionParticles) {
  SKIP_WITHOUT_GPU();
  SimulationConfig config = scene_config("lattice", 8'000'001, Backend::gpu);
  config.precision = Precision::f64;
  Simulation simulation(config);
  ASSERT_TRUE(simulation.step());
  std::vector<TimedStep> steps;
  ASSERT_TRUE(timed_steps(simulation, 4, nullptr, steps));
  config.execution.backend = Backend::cpu;
  EXPECT_LT(relative_error(simulation.bodies(), bodies_after(config, 5)), 1e-10);
}

TEST(GraphsOnGpu, CanBeTurnedOff) {
  SKIP_WITHOUT_GPU();
  SimulationConfig config = scene_config("ball-pit", 1025, Backend::gpu);
  config.execution.graphs = false;
  Simulation simulation(config);
  ASSERT_TRUE(simulation.step());
  std::vector<TimedStep> steps;
  ASSERT_TRUE(timed_steps(simulation, 5, nullptr, steps));
  for (const TimedStep& step : steps) EXPECT_TRUE(std::ranges::none_of(step.spans, &Span::is_estimated));
}

Span on_device(const char* name, double begin, double end) {
  return {{Stage::kernel, name, {.bytes = 8}}, Track::device, begin, end};
}

TEST(Graphs, AreDividedByTheStepsAtBothEnds) {
  std::vector<Span> spans{on_device("sort", 0, 1), on_device("forces", 1, 3), on_device("graphs", 3, 11),
                          on_device("sort", 11, 12), on_device("forces", 12, 16)};
  std::vector<std::size_t> counts{2, 5};
  divide_graphs(2, true, spans, counts);
  EXPECT_EQ(counts, (std::vector<std::size_t>{2, 4, 6, 8}));
  EXPECT_DOUBLE_EQ(spans[2].ms(), 1);
  EXPECT_DOUBLE_EQ(spans[3].ms(), 3);
}

TEST(Graphs, ShareTheirMeasuredTimeInTheProportionsOfTheTimedStep) {
  std::vector<Span> spans{{{Stage::interop, "map"}, Track::window, 0, 1},
                          on_device("sort", 1, 2),
                          on_device("forces", 2, 5),
                          on_device("graphs", 5, 11),
                          on_device("sort", 11, 12)};
  std::vector<std::size_t> counts{3, 5};
  divide_graphs(3, false, spans, counts);
  EXPECT_EQ(counts, (std::vector<std::size_t>{3, 5, 7, 9, 10}));
  ASSERT_EQ(spans.size(), 10U);
  std::vector<TaskTotal> totals;
  add_by_task(totals, std::span(spans).subspan(3, 6));
  ASSERT_EQ(totals.size(), 2U);
  EXPECT_DOUBLE_EQ(totals[0].ms, 1.5);
  EXPECT_DOUBLE_EQ(totals[1].ms, 4.5);
  EXPECT_EQ(totals[1].task.work.bytes, 24);
  EXPECT_DOUBLE_EQ(attribute_to_stages(spans, 0, 12)[Stage::kernel], 11);
  EXPECT_EQ(std::ranges::count_if(spans, &Span::is_estimated), 6);
}

}  // namespace
}  // namespace motes::test
