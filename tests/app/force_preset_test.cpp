#include "app/application/force_editor.hpp"
#include "tests/support/fixtures.hpp"

namespace motes::test {
namespace {

TEST(ForcePresets, RunOnFromTheStateOfEverySceneOfPairs) {
  for (const char* scene : {"lennard-jones", "melting", "condensation", "particle-life", "flock"}) {
    const SimulationConfig config = scene_config(scene, 1025, Backend::cpu);
    const std::vector<ForcePreset> presets = force_presets(config);
    EXPECT_GE(presets.size(), 6U) << scene;
    for (const ForcePreset& preset : presets) {
      Simulation simulation(config);
      for (int step = 0; step < 50; ++step) simulation.step();
      simulation.apply(with_force(config, preset.text));
      EXPECT_NO_THROW(for (int step = 0; step < 200; ++step) simulation.step()) << scene << ", " << preset.name;
    }
  }
}

TEST(ForcePresets, EndWithTheLawThatAFlockCameWith) {
  const SimulationConfig config = scene_config("flock", 33, Backend::cpu);
  const SimulationConfig changed = with_force(config, force_presets(config).front().text);
  EXPECT_EQ(force_text_of(changed)[ForceKey::pair], force_text_of(config)[ForceKey::pair]);
  EXPECT_TRUE(force_presets(changed).back().text == force_text_of(config));
}

}  // namespace
}  // namespace motes::test
