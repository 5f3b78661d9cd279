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

ON_EACH_BACKEND(StepBatches);

}  // namespace
}  // namespace motes::test
