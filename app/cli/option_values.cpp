#include "app/cli/option_values.hpp"

#include <array>

#include "sim/io/delimited.hpp"

namespace motes::cli {

gl::Size parse_size(const std::string& text) {
  const std::size_t by = text.find_first_of("xX");
  if (by == std::string::npos) throw InputError("expected WIDTHxHEIGHT, such as 1920x1080, not " + quote(text));
  return {parse_integer(text.substr(0, by), 1, 16384), parse_integer(text.substr(by + 1), 1, 16384)};
}

std::uint64_t parse_seed(const std::string& text) {
  if (text.starts_with('-')) return static_cast<std::uint64_t>(parse_integer<std::int64_t>(text, INT64_MIN, 0));
  return parse_integer<std::uint64_t>(text, 0, UINT64_MAX);
}

std::optional<Backend> parse_backend(const std::string& text) {
  std::vector<std::string_view> names = backend_names();
  names.insert(names.begin(), "auto");
  return find_name("backend", text, names) == 0 ? std::nullopt : std::optional(find_backend(text));
}

double parse_factor(const std::string& text, double low, double high) {
  const double value = parse_number(text).value_or(HUGE_VAL);
  if (!(value >= low && value <= high))
    throw InputError(fmt::format("expected a number from {} to {}, not {}", low, high, quote(text)));
  return value;
}

std::vector<std::string> split_list(const std::string& text) {
  std::vector<std::string_view> items;
  split_cells(text, ',', items);
  if (items.size() > 1 && items.back().empty()) items.pop_back();
  return {items.begin(), items.end()};
}

void turn_on(ViewOptions& view, const std::string& text) {
  constexpr std::array<std::string_view, 4> names{"trails", "cells", "particles", "high-contrast"};
  const std::array switches{&view.style.trails, &view.cells, &view.style.water_particles,
                            &view.style.high_contrast};
  for (const std::string& name : split_list(text)) *switches.at(find_name("view", name, names)) = true;
}

void turn_off(Disabled& disabled, const std::string& text) {
  constexpr std::array<std::string_view, 7> names{"cuda",        "webgpu",       "interop", "compute-shaders",
                                                  "cpu-drawing", "stage-timers", "graphs"};
  constexpr std::array members{
      &Disabled::cuda,        &Disabled::webgpu,       &Disabled::interop, &Disabled::compute_shaders,
      &Disabled::cpu_drawing, &Disabled::stage_timers, &Disabled::graphs};
  for (const std::string& name : split_list(text))
    disabled.*members.at(find_name("feature", name, names)) = true;
}

}  // namespace motes::cli
