// libFuzzer's entry to every reader: formats are told apart by content. docs/building.md says how to run it.
#include <cstdlib>

#include "sim/core/error.hpp"
#include "sim/io/body_table.hpp"
#include "sim/io/scene_toml.hpp"
#include "sim/scenes/open.hpp"

namespace {

// Whatever is accepted must be sound, and a scene must come back from being saved.
void check(const motes::Opened& opened) {
  const motes::Scene& scene = *opened.scene;
  const auto matches = [&](std::size_t size) { return size == 0 || size == scene.bodies.size(); };
  if (!matches(scene.ids.size()) || !matches(scene.colours.size())) std::abort();
  if (opened.format != motes::FileFormat::snapshot && !std::ranges::all_of(scene.bodies, motes::is_sound))
    std::abort();
  if (opened.format == motes::FileFormat::scene)
    motes::parse_scene("", motes::scene_to_toml(motes::make_setup(opened.scene, 1, {}), scene.viewpoint, "."));
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  for (const char* const columns : {"", "id,mass,x,y"}) {
    motes::Opened opened;
    try {
      motes::Input input = motes::Input::of_bytes(bytes);
      opened = motes::open_input(input, "no such folder/input", {.columns = columns});
    } catch (const motes::InputError&) {
      continue;
    }
    if (opened.scene->bodies_file.path.empty()) check(opened);
  }
  return 0;
}
