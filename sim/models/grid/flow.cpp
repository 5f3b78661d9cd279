#include "sim/models/grid/flow.hpp"

#include <algorithm>

#include "sim/core/waiting.hpp"

namespace motes::grid {
namespace {

bool pours_grains(const SimulationConfig& config) {
  return config.model().columns.size == Columns::Size::radius;
}

// As many sites of a square lattice as have the disc's area, except those too near a wall.
std::vector<Vec3d> sites_of(const Inlet& inlet, const Container& container, double pitch,
                            std::int64_t max_count) {
  const double area = std::numbers::pi * inlet.radius * inlet.radius / (pitch * pitch);
  const auto count =
      static_cast<std::size_t>(std::clamp(std::round(area), 1.0, static_cast<double>(max_count)));
  const int half = static_cast<int>(std::sqrt(static_cast<double>(count) / std::numbers::pi)) + 2;
  std::vector<Vec3d> sites;
  for (int y = -half; y <= half; ++y) {
    for (int x = -half; x <= half; ++x) sites.push_back({static_cast<double>(x), static_cast<double>(y), 0});
  }
  std::ranges::stable_sort(sites, {}, [](const Vec3d& site) { return dot(site, site); });
  sites.resize(count);
  const Vec3d axis = inlet.velocity * (1 / length(inlet.velocity));
  for (Vec3d& site : sites) site = inlet.centre + shapes::from_frame(axis, site * pitch);
  // An inlet that lies in a wall pours from just in front of it.
  const auto room_at = [&](const Vec3d& site) {
    const Vec3d inside = lesser_each(site - container.low, container.high - site);
    return std::min({inside.x, inside.y, inside.z, container.clearance(site)});
  };
  if (room_at(inlet.centre) < pitch / 2) {
    for (Vec3d& site : sites) site += axis * (pitch / 2);
  }
  std::erase_if(sites, [&](const Vec3d& site) { return room_at(site) < 0.499 * pitch; });
  return sites;
}

}  // namespace

template <class T>
void FlowPlan<T>::prepare(const StepContext& context, double spacing) {
  const Container& container = context.config.scene->physics.container.value();
  spacing_ = spacing;
  pitch_ = pours_grains(context.config) ? 1.15 * spacing : spacing;
  of_inlet_.clear();
  std::vector<Vec3<T>> all;
  for (const Inlet& inlet : container.inlets) {
    const auto first = static_cast<std::uint32_t>(all.size());
    // Staggering the sites keeps a stream of grains from looking like a stack of discs.
    const Vec3d stagger = inlet.velocity * (pours_grains(context.config) ? pitch_ / length(inlet.velocity) : 0);
    for (const Vec3d& site : sites_of(inlet, container, pitch_, context.state.count))
      all.push_back(cast<T>(site + stagger * Random(0, all.size(), 0).uniform<double>()));
    of_inlet_.push_back({first, static_cast<std::uint32_t>(all.size())});
  }
  sites_.fit(context.state.space(), std::span(all).size_bytes());
  copy_bytes(sites_.data(), sites_.space(), all.data(), MemorySpace::pageable, std::span(all).size_bytes());
}

template <class T>
Flow<T> FlowPlan<T>::for_step(const StepContext& context) const {
  const Container& container = context.config.scene->physics.container.value();
  const bool grains = pours_grains(context.config);
  const double dt = context.config.step_length();
  const double clear = (grains ? 1 : 0.8) * spacing_;
  Flow<T> flow{
      .sites = sites_.data<Vec3<T>>(),
      .layers = {},
      .layer_count = 0,
      .drains = {},
      .drain_count = 0,
      .waiting_place = cast<T>(waiting_place(container)),
      .clear_squared = T(clear * clear),
      .jitter = T((grains ? 0.02 : 0.003) * spacing_),
      .round = context.config.seed + static_cast<std::uint64_t>(std::llround(context.state.time / dt)) * 64};
  for (std::size_t k = 0; k < of_inlet_.size(); ++k) {
    const Vec3d velocity = container.inlets[k].velocity;
    const double interval = pitch_ / length(velocity);
    const double layers = std::floor((context.state.time + dt) / interval);
    if (layers == std::floor(context.state.time / interval)) continue;
    const double late = context.state.time + dt - layers * interval;
    flow.layers[flow.layer_count++] = {of_inlet_[k], cast<T>(velocity), cast<T>(velocity * late),
                                       cast<T>(velocity * dt)};
  }
  for (const Drain& drain : container.drains)
    flow.drains[flow.drain_count++] = {cast<T>(drain.low), cast<T>(drain.high)};
  return flow;
}

template class FlowPlan<float>;
template class FlowPlan<double>;

}  // namespace motes::grid
