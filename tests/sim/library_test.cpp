#include "motes/sim.hpp"
#include "tests/support/fixtures.hpp"

namespace motes::test {
namespace {

class Library : public OnEachBackend {};
ON_EACH_BACKEND(Library);

TEST_P(Library, StepsSavesAndResumesAsTheProgramDoes) {
  const Scratch scratch;
  const std::string backend(name_of(GetParam()));
  Sim first({.scene = "plummer", .count = 33, .backend = backend, .settings = {"dt=0.125"}});
  first.step(2);
  first.save(scratch / "half.motes");
  Sim second({.file = scratch / "half.motes", .backend = backend});
  second.step(2);
  EXPECT_EQ(second.time(), 0.5);
  EXPECT_TRUE(second.backend().starts_with(backend));
  const Body last =
      bodies_after(scene_config("plummer", 33, GetParam(), Precision::f32, {"dt=0.125"}), 4).back();
  EXPECT_EQ(second.particles().at(32).velocity[2], last.velocity.z);
  EXPECT_TRUE(contains(error_of<std::invalid_argument>([] { Sim({.scene = "plumer", .backend = "cpu"}); }),
                       "'plummer'"));
}

TEST_P(Library, StopsAtAWholeStepWhenItsCheckThrows) {
  Sim sim({.backend = std::string(name_of(GetParam())),
           .particles = {{{0, 0, 0}, {0, 0, 0}, 1}, {{1, 0, 0}, {0, 1, 0}, 0}}});
  sim.set_interrupt_check([] { throw std::domain_error("stop"); });
  EXPECT_THROW(sim.step(1'000'000'000'000), std::domain_error);
  sim.set_interrupt_check(nullptr);
  sim.run_until(2);
  EXPECT_NEAR(sim.particles().at(1).position[1], std::sin(2.0), 1e-6);
}

}  // namespace
}  // namespace motes::test
