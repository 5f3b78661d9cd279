// One libFuzzer target covers every reader, since formats are recognised by content. See docs/building.md.
#include <cstdlib>

#include "sim/base/error.hpp"
#include "sim/io/body_table.hpp"
#include "sim/scenes/open.hpp"
#include "sim/scenes/scene_toml.hpp"

namespace {

// Accepted bodies must be finite, and an accepted scene must parse again after being saved.
void check(const motes::OpenedFile& opened) {
  const motes::Scene& scene = *opened.scene;
  const auto matches = [&](std::size_t size) { return size == 0 || size == scene.physics.bodies.size(); };
  if (!matches(scene.origin.ids.size()) || !matches(scene.view.colours.size())) std::abort();
  if (opened.format != motes::FileFormat::snapshot &&
      !std::ranges::all_of(scene.physics.bodies, motes::is_valid_body))
    std::abort();
  if (opened.format == motes::FileFormat::scene)
    motes::parse_scene(
        "", motes::scene_to_toml(motes::make_config(opened.scene, 1, {}), scene.view.viewpoint, "."));
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  for (const char* const columns : {"", "id,mass,x,y"}) {
    motes::OpenedFile opened;
    try {
      motes::Input input = motes::Input::of_bytes(bytes);
      opened = motes::open_input(input, "no such folder/input", {.columns = columns});
    } catch (const motes::InputError&) {
      continue;
    }
    if (opened.scene->origin.bodies_file.path.empty()) check(opened);
  }
  return 0;
}
