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
    std::vector<Vec3d> sites = sites_of(inlet, container, pitch_, context.state.count);
    const auto first = static_cast<std::uint32_t>(all.size());
    const auto count = static_cast<std::uint32_t>(sites.size());
    if (pours_grains(context.config)) {
      // Not std::shuffle, whose order differs between standard libraries.
      Random random(0, first, 0);
      for (std::uint32_t k = 1; k < count; ++k)
        std::swap(sites[k], sites[static_cast<std::size_t>(random.uniform<double>() * (k + 1))]);
    }
    // The list is stored twice, so that a range of sites can wrap around its end.
    for (std::uint32_t k = 0; k < 2 * count; ++k) all.push_back(cast<T>(sites[k % count]));
    of_inlet_.push_back({first, first + count});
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
    const auto [first, end] = of_inlet_[k];
    if (first == end) continue;
    // Grains are poured one by one, since whole layers would separate into discs as they fall.
    const std::uint32_t groups = grains ? end - first : 1;
    const std::uint32_t group_size = (end - first) / groups;
    const double interval = pitch_ / length(velocity) / groups;
    const double poured = std::floor(context.state.time / interval);
    const double due = std::floor((context.state.time + dt) / interval);
    if (due == poured) continue;
    const std::uint32_t begin = first + static_cast<std::uint32_t>(std::fmod(std::abs(poured), groups));
    const auto count = static_cast<std::uint32_t>(std::min<double>(due - poured, groups)) * group_size;
    const double late = context.state.time + dt - due * interval;
    flow.layers[flow.layer_count++] = {
        {begin, begin + count}, cast<T>(velocity), cast<T>(velocity * late), cast<T>(velocity * dt)};
  }
  for (const Drain& drain : container.drains)
    flow.drains[flow.drain_count++] = {cast<T>(drain.low), cast<T>(drain.high)};
  return flow;
}

template class FlowPlan<float>;
template class FlowPlan<double>;

}  // namespace motes::grid
