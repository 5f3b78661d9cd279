#pragma once

#include <string>
#include <vector>

#include "sim/core/scene.hpp"

namespace motes {

// One number that a scene measures as it runs.
struct GaugeChannel {
  std::string name;
  const char* quantity;  // "depth", "pressure" or "force"
};

// The gauges, and then the three components of the force on each named solid.
inline std::vector<GaugeChannel> gauge_channels(const Scene& scene) {
  std::vector<GaugeChannel> channels;
  if (!scene.physics.container) return channels;
  for (const Gauge& gauge : scene.physics.container->gauges)
    channels.push_back({gauge.name, gauge.kind == Gauge::Kind::depth ? "depth" : "pressure"});
  for (const MovingSolid& solid : scene.physics.container->solids) {
    if (solid.name.empty()) continue;
    for (const char* component : {"_fx", "_fy", "_fz"}) channels.push_back({solid.name + component, "force"});
  }
  return channels;
}

}  // namespace motes
