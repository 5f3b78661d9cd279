#include "sim/io/scene_toml.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <charconv>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/models/registry.hpp"

namespace motes {
namespace {

constexpr int scene_format = 1;

[[noreturn]] void fail(const toml::node& node, std::string_view key, std::string_view problem) {
  throw InputError(fmt::format("line {}: {}: {}", node.source().begin.line, key, problem));
}

template <class T>
T scalar(const toml::node& node, std::string_view key) {
  const auto value = node.value<T>();
  if (!value) fail(node, key, std::is_same_v<T, std::string> ? "expected text" : "expected a number");
  return *value;
}

// Reads a table's keys into variables that hold their defaults, and refuses keys that nothing asked for.
class Keys {
 public:
  Keys(const toml::node& node, std::string_view name) : table_(node.as_table()) {
    if (table_ == nullptr) fail(node, name, "expected a table");
  }

  const toml::node* find(std::string_view key) {
    known_.push_back(key);
    return table_->get(key);
  }

  template <class T>
  void read(std::string_view key, T& value) {
    if (const toml::node* node = find(key)) value = scalar<T>(*node, key);
  }

  void read(std::string_view key, Vec3d& value) {
    const toml::node* node = find(key);
    if (node == nullptr) return;
    const toml::array* array = node->as_array();
    if (array == nullptr || array->size() != 3) fail(*node, key, "expected three numbers");
    value = {scalar<double>((*array)[0], key), scalar<double>((*array)[1], key),
             scalar<double>((*array)[2], key)};
  }

  void read_direction(std::string_view key, Vec3d& value) {
    read(key, value);
    if (length(value) == 0) fail(*table_, key, "a direction cannot be zero");
    value = value * (1 / length(value));
  }

  template <class Enum>
  void read(std::string_view key, Enum& value, std::span<const std::string_view> names) {
    if (const toml::node* node = find(key))
      value = static_cast<Enum>(find_name(key, scalar<std::string>(*node, key), names));
  }

  template <class Read>
  void read_table(std::string_view key, const Read& read_keys) {
    if (const toml::node* node = find(key)) read_whole(*node, key, read_keys);
  }

  template <class Read>
  void read_tables(std::string_view key, std::size_t most, const Read& read_keys) {
    const toml::node* node = find(key);
    if (node == nullptr) return;
    const toml::array* array = node->as_array();
    if (array == nullptr || array->size() > most)
      fail(*node, key, fmt::format("expected at most {} tables", most));
    for (const toml::node& item : *array) read_whole(item, key, read_keys);
  }

  template <class Read>
  static void read_whole(const toml::node& node, std::string_view name, const Read& read_keys) {
    Keys keys(node, name);
    read_keys(keys);
    for (const auto& [key, value] : *keys.table_) {
      if (std::ranges::find(keys.known_, key.str()) == keys.known_.end()) {
        fail(value, key.str(), "unknown key; the valid ones are: " + join(keys.known_));
      }
    }
  }

 private:
  const toml::table* table_;
  std::vector<std::string_view> known_;
};

Vec3d read_colour(const toml::node& node) {
  const auto text = scalar<std::string>(node, "palette");
  unsigned rgb = 0;
  if (text.size() != 7 || text[0] != '#' || std::from_chars(&text[1], &text[7], rgb, 16).ptr != &text[7]) {
    fail(node, "palette", "expected a colour such as \"#ffcc88\"");
  }
  return linear_colour(rgb);
}

void read_look(Keys& keys, Look& look) {
  keys.read("material", look.material, material_names);
  keys.read("colour_by", look.colouring, colouring_names);
  keys.read("typical", look.typical);
  keys.read("speed", look.speed);
  keys.read("heaviest", look.heaviest);
  keys.read("exposure", look.exposure);
  keys.read("trail", look.trail_seconds);
  if (const toml::node* node = keys.find("palette")) {
    const toml::array* colours = node->as_array();
    if (colours == nullptr || colours->size() != look.palette.size())
      fail(*node, "palette", "expected four colours");
    for (std::size_t i = 0; i < look.palette.size(); ++i) look.palette.at(i) = read_colour((*colours)[i]);
  }
}

void read_source(Keys& keys, Source<double>& source) {
  keys.read("shape", source.shape, shape_names);
  keys.read("attractor", source.attractor);
  keys.read("share", source.share);
  keys.read("centre", source.centre);
  keys.read("velocity", source.velocity);
  keys.read_direction("axis", source.axis);
  keys.read("radius", source.radius);
  keys.read("inner_radius", source.inner_radius);
  keys.read("spread", source.spread);
  keys.read("speed", source.speed);
  keys.read("fan", source.fan);
  keys.read("arms", source.arms);
  keys.read("spin", source.spin);
}

void read_attractor(Keys& keys, Attractor& attractor) {
  keys.read("mass", attractor.mass);
  keys.read("softening", attractor.softening);
  keys.read("centre", attractor.centre);
  keys.read_direction("axis", attractor.axis);
  keys.read("orbit", attractor.orbit);
  keys.read("eccentricity", attractor.eccentricity);
  keys.read("period", attractor.period);
  keys.read("phase", attractor.phase);
}

void read_solid(Keys& keys, MovingSolid& solid) {
  keys.read("form", solid.at_rest.form, form_names);
  keys.read("centre", solid.at_rest.centre);
  keys.read_direction("normal", solid.at_rest.normal);
  keys.read("radius", solid.at_rest.radius);
  keys.read("neck", solid.at_rest.neck);
  keys.read("swing", solid.swing);
  keys.read("sway", solid.sway);
  keys.read("period", solid.period);
  if (solid.at_rest.form == Form::hourglass && !(solid.at_rest.neck > 0))
    throw InputError("an hourglass needs a neck");
  if (!(solid.period > 0 && solid.at_rest.radius > 0))
    throw InputError("a solid's period and radius must be above 0");
}

void read_container(Keys& keys, Container& container) {
  keys.read("low", container.low);
  keys.read("high", container.high);
  container.fill_low = container.low;
  container.fill_high = container.high;
  keys.read("fill_low", container.fill_low);
  keys.read("fill_high", container.fill_high);
  keys.read("turn_every", container.turn_every);
  keys.read("spacing", container.spacing);
  keys.read_tables("solid", Walls<double>::most_solids,
                   [&](Keys& table) { read_solid(table, container.solids.emplace_back()); });
  for (const auto axis : {&Vec3d::x, &Vec3d::y, &Vec3d::z}) {
    if (!(container.low.*axis <= container.fill_low.*axis &&
          container.fill_low.*axis < container.fill_high.*axis &&
          container.fill_high.*axis <= container.high.*axis)) {
      throw InputError("a container needs low <= fill_low < fill_high <= high along every axis");
    }
  }
  container.measure_fill();
  if (!(container.fill_volume > 0)) throw InputError("the container's solids leave no room to fill");
}

void read_parameters(Keys& keys, Parameters& parameters) {
  for (const ParameterSpec& spec : parameters.specs()) {
    const toml::node* node = keys.find(spec.name);
    if (node == nullptr) continue;
    if (spec.choices.empty()) {
      parameters.set(spec.name, scalar<double>(*node, spec.name));
    } else {
      parameters.set(spec.name, scalar<std::string>(*node, spec.name));
    }
  }
}

void read_scene(Keys& keys, Scene& scene) {
  int format = 0;
  keys.read("format", format);
  if (format != scene_format) throw InputError(fmt::format("format must be {}", scene_format));
  std::string model;
  keys.read("model", model);
  scene.model = &find_model(model);
  scene.parameters = Parameters(scene.model->parameters);
  keys.read("description", scene.description);
  keys.read("steps_per_frame", scene.steps_per_frame);
  keys.read("restart_after", scene.restart_after);
  keys.read_table("parameters", [&](Keys& table) { read_parameters(table, scene.parameters); });
  keys.read_table("look", [&](Keys& table) { read_look(table, scene.look); });
  keys.read_table("camera", [&](Keys& table) {
    table.read("target", scene.viewpoint.target);
    table.read("distance", scene.viewpoint.distance);
    table.read("yaw", scene.viewpoint.yaw_degrees);
    table.read("pitch", scene.viewpoint.pitch_degrees);
  });
  keys.read_table("container", [&](Keys& table) { read_container(table, scene.container.emplace()); });
  keys.read_tables("attractor", Attractor::most,
                   [&](Keys& table) { read_attractor(table, scene.attractors.emplace_back()); });
  keys.read_tables("source", Sources<double>::most,
                   [&](Keys& table) { read_source(table, scene.sources.emplace_back()); });
  keys.read_tables("body", 100'000, [&](Keys& table) {
    Body& body = scene.bodies.emplace_back(Body{{0, 0, 0}, {0, 0, 0}, 1});
    table.read("mass", body.mass);
    table.read("position", body.position);
    table.read("velocity", body.velocity);
  });
}

void check_sources(Scene& scene) {
  if (scene.container.has_value() != (scene.model->resolve != nullptr)) {
    throw InputError(
        fmt::format("a scene of {} {} container", scene.model->name, scene.container ? "takes no" : "needs a"));
  }
  if (scene.container) {
    if (!scene.sources.empty() || scene.has_fixed_count() != (scene.container->spacing > 0))
      throw InputError("a container is either filled, or has bodies and their spacing; it takes no sources");
    return;
  }
  if (scene.sources.empty() == scene.bodies.empty()) throw InputError("a scene needs either sources or bodies");
  double shares = 0;
  for (const Source<double>& source : scene.sources) {
    if (source.attractor >= std::ssize(scene.attractors))
      throw InputError("a source names an attractor that is not there");
    if (!(source.share > 0)) throw InputError("a source's share must be above 0");
    shares += source.share;
  }
  for (Source<double>& source : scene.sources) source.share /= shares;
}

}  // namespace

Scene parse_scene(std::string_view name, std::string_view text) {
  Scene scene;
  scene.name = name;
  try {
    Keys::read_whole(toml::parse(text), name, [&](Keys& keys) { read_scene(keys, scene); });
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("line {}: {}", error.source().begin.line, error.description()));
  }
  check_sources(scene);
  return scene;
}

}  // namespace motes
