#pragma once

#include "web/engine/activity.hpp"

// The keys after the # of the page's address, as a list of [key, value] pairs. docs/web.md describes them.
namespace motes::web {

// What the visitor or the link has chosen, as opposed to what suits this machine. Only that goes into a link.
struct Choices {
  std::optional<Backend> backend = {};
  bool threads = false;
};

// A key that is wrong gives a notice, and the others still apply.
Choices apply_address(const Json& pairs, const ActivityContext& page, Machine& machine);

// Sets any key but `scene` and `camera`, as a control does. Throws InputError.
void apply_setting(const std::string& key, const std::string& value, const ActivityContext& page,
                   Machine& machine, Choices& choices);

// It is on the GPU again if the last scene had to leave that.
void start_scene(const ScenePointer& scene, const ActivityContext& page, const Choices& choices);

Json describe_address(const ActivityContext& page, const Choices& choices);

}  // namespace motes::web
