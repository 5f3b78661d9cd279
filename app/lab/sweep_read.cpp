#include <fmt/format.h>

#include "app/lab/json.hpp"
#include "app/lab/sweep_file.hpp"
#include "embedded/recordings.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"
#include "sim/io/delimited.hpp"
#include "sim/io/file.hpp"

namespace motes {
namespace {

// A JSON value and its path, so that an error can say where the damage is. A missing key reads as null.
class Node {
 public:
  Node(const Json* json, std::string place)
      : json_(json != nullptr && json->is_null() ? nullptr : json), place_(std::move(place)) {}

  explicit operator bool() const { return json_ != nullptr; }

  Node operator[](std::string_view key) const {
    if (json_ != nullptr && !json_->is_object()) fail("an object");
    const bool there = json_ != nullptr && json_->contains(key);
    return {there ? &json_->at(key) : nullptr, fmt::format("{}{}{}", place_, place_.empty() ? "" : ".", key)};
  }

  [[nodiscard]] std::vector<Node> items() const {
    std::vector<Node> nodes;
    if (json_ == nullptr) return nodes;
    if (!json_->is_array()) fail("a list");
    for (const Json& item : *json_) nodes.emplace_back(&item, fmt::format("{}[{}]", place_, nodes.size()));
    return nodes;
  }

  [[nodiscard]] double number(double low = 0, double high = 1e30) const {
    if (json_ == nullptr || !json_->is_number() || *json_ < low || *json_ > high)
      fail(fmt::format("a number from {:g} to {:g}", low, high));
    return json_->get<double>();
  }
  [[nodiscard]] double number_or(double otherwise) const { return json_ != nullptr ? number() : otherwise; }
  [[nodiscard]] int whole_or(int otherwise, int low) const {
    return json_ != nullptr ? static_cast<int>(number(low, 1e6)) : otherwise;
  }
  [[nodiscard]] bool is_true() const { return json_ != nullptr && *json_ == true; }
  [[nodiscard]] bool is_false() const { return json_ != nullptr && *json_ == false; }
  [[nodiscard]] std::int64_t count() const { return static_cast<std::int64_t>(number(1, 1e15)); }

  // Control characters are replaced, because they could act on a terminal.
  [[nodiscard]] std::string text() const {
    if (json_ != nullptr && !json_->is_string()) fail("text");
    std::string plain = json_ != nullptr ? json_->get<std::string>() : "";
    std::ranges::replace_if(plain, [](unsigned char c) { return c < 0x20 || c == 0x7F; }, ' ');
    return plain;
  }

  template <class Enum>
  [[nodiscard]] Enum choice(std::span<const std::string_view> names) const {
    const auto found = std::ranges::find(names, text());
    if (found == names.end()) fail("one of " + join(names));
    return static_cast<Enum>(found - names.begin());
  }

  [[nodiscard]] const Json& json() const { return *json_; }

  [[noreturn]] void fail(std::string_view expected) const {
    throw InputError(
        fmt::format("it is damaged: {} should be {}", place_.empty() ? "the whole file" : place_, expected));
  }

 private:
  const Json* json_;
  std::string place_;
};

Roof read_roof(const Node& node) {
  return {node["bytes_per_s"].number(), node["f32_flops_per_s"].number(), node["f64_flops_per_s"].number(),
          node["cache_bytes"].number()};
}

Ceilings read_ceilings(const Node& node) {
  Ceilings ceilings{
      read_roof(node["cpu-scalar"]), read_roof(node["cpu"]), node["cpu"]["threads"].whole_or(1, 1), {}};
  for (const Backend backend : all_backends()) {
    const Node gpu = node[std::string(name_of(backend))];
    if (!backend->is_gpu || !gpu) continue;
    ceilings.gpus.push_back(
        {backend,
         read_roof(gpu),
         {gpu["pinned_upload_bytes_per_s"].number(), gpu["pinned_download_bytes_per_s"].number(),
          gpu["pageable_upload_bytes_per_s"].number(), gpu["pageable_download_bytes_per_s"].number()},
         gpu["empty_kernel_ms"].number(),
         gpu["launch_and_wait_ms"].number(),
         gpu["software"].is_true(),
         !gpu["timestamps"].is_false()});
  }
  return ceilings;
}

Case read_case(const Node& node, int machine_threads) {
  Case of{{.backend = all_backends()[node["backend"].choice<std::size_t>(backend_names())]},
          Precision::f32,
          node["varied"].text()};
  ExecutionConfig& execution = of.execution;
  if (execution.on_gpu()) {
    if (const Node transfer = node["transfer"]) execution.transfer = transfer.choice<Transfer>(transfer_names);
    execution.device = node["device"].whole_or(execution.device, 0);
    execution.block_size = node["block_size"].whole_or(execution.block_size, 1);
    of.software = node["software"].is_true();
  }
  if (execution.backend == Backend::cpu)
    execution.threads = node["threads"].whole_or(std::max(machine_threads, 1), 1);
  execution.steps_per_transfer = node["steps_per_transfer"].whole_or(1, 1);
  if (const Node precision = node["precision"]) of.precision = precision.choice<Precision>(precision_names);
  return of;
}

Timings read_timings(const Node& node, double min_ms) {
  const double middle = node["median"].number(min_ms, 1e12);
  Timings timings{
      {node["mean"].number_or(middle), middle, node["p05"].number_or(middle), node["p95"].number_or(middle)},
      {},
      node["uncertainty"].number_or(0)};
  for (const Node& sample : node["samples"].items()) timings.samples.push_back(sample.number());
  return timings;
}

SweepPoint read_point(const Node& node, int machine_threads) {
  SweepPoint point;
  point.of = read_case(node, machine_threads);
  point.count = node["n"].count();
  point.step = read_timings(node["step_ms"], 1e-9);
  for (const Stage stage : all_stages) {
    const Node timings = node["stages_ms"][name_of(stage)];
    if (timings && !timings.json().empty()) point.stages[stage] = read_timings(timings, 0);
  }
  const Node work = node["work"];
  point.work = {work["bytes"].number_or(0), work["flops"].number_or(0), work["interactions"].number_or(0)};
  point.state_bytes = node["working_set_bytes"].number_or(0);
  point.allocation_ms = node["setup_ms"]["allocation"].number_or(0);
  point.first_step_ms = node["setup_ms"]["first_step"].number_or(0);
  if (const Node occupancy = node["occupancy"]) point.occupancy = occupancy.number(0, 1);
  for (const Node& round : node["round_ms"].items()) point.round_ms.push_back(round.number());
  point.busy = node["busy"].is_true();
  if (const Node replaced = node["replaced_ms"]) point.replaced_ms = replaced.number();
  if (const Node clocks = node["gpu_clocks"]) {
    point.clocks = {clocks["core_mhz"].number(), clocks["memory_mhz"].number(), clocks["celsius"].number(),
                    clocks["throttled_by"].text()};
  }
  return point;
}

SweepPlan read_plan(const Node& root, int machine_threads) {
  SweepPlan plan{root["scene"].text(),         root["model"].text(), {}, 1, root["vary"].text(), {}, {},
                 root["seconds"].number_or(30)};
  if (const Node own = root["scene_toml"]; !own.text().empty()) plan.scene_text = own.json().get<std::string>();
  if (const Node seed = root["seed"]) {
    if (!seed.json().is_number_unsigned()) seed.fail("a whole number");
    plan.seed = seed.json().get<std::uint64_t>();
  }
  if (const Node parameters = root["parameters"]) {
    for (const auto& [key, value] : parameters.json().items()) {
      const Node node = parameters[key];
      plan.settings.push_back(value.is_number() ? fmt::format("{}={}", key, value.get<double>())
                                                : key + "=" + node.text());
    }
  }
  for (const Node& of : root["cases"].items()) plan.cases.push_back(read_case(of, machine_threads));
  for (const Node& count : root["counts"].items()) plan.counts.push_back(count.count());
  return plan;
}

MachineRecord read_machine(const Node& machine) {
  if (!machine) machine.fail("an object");
  MachineRecord record{machine["cpu"].text(),    machine["threads"].whole_or(0, 0), machine["simd"].text(),
                       machine["gpu"].text(),    machine["driver"].text(),          {},
                       machine["browser"].text()};
  if (const Node adapter = machine["adapter"]) {
    record.adapter = {adapter["name"].text(), adapter["api"].text(), adapter["software"].is_true(),
                      !adapter["timestamps"].is_false()};
  }
  return record;
}

SweepResult read_sweep(const Node& root) {
  if (!root || !root.json().is_object() || !root["format"])
    throw InputError("it is not a sweep: it has no \"format\"");
  if (const double format = root["format"].number(1); format > sweep_format) {
    throw InputError(fmt::format("it has format {:g}, and this Motes reads up to {}; a newer Motes wrote it",
                                 format, sweep_format));
  }
  if (!root["points"]) throw InputError("it is not a sweep: it has no \"points\"");
  SweepResult result;
  result.machine = read_machine(root["machine"]);
  const int threads = result.machine.threads;
  result.version = root["build"]["version"].text();
  result.compiler = root["build"]["compiler"].text();
  result.name = root["name"].text();
  result.date = root["date"].text();
  result.opengl = root["opengl"].text();
  result.context_ms = root["context_ms"].number_or(0);
  result.complete = !root["complete"] || root["complete"].is_true();
  for (const Node& warning : root["warnings"].items()) {
    // Other kinds are computed from the points.
    if (warning["kind"].text() == "busy") result.busy = {"busy", warning["text"].text()};
  }
  result.ceilings_busy = root["ceilings_busy"].is_true();
  const Node outputs = root["outputs"];
  result.outputs = {outputs["csv"].text(), outputs["report"].text(), outputs["recording"].is_true()};
  result.plan = read_plan(root, threads);
  if (const Node ceilings = root["ceilings"]) result.ceilings = read_ceilings(ceilings);
  for (const Node& point : root["points"].items()) {
    const std::string model = point["model"].text();
    if (result.plan.model.empty()) result.plan.model = model;
    if (model != result.plan.model) point["model"].fail("the sweep's one model, " + quote(result.plan.model));
    result.points.push_back(read_point(point, threads));
  }
  for (const Node& point : root["repeats"].items()) result.repeats.push_back(read_point(point, threads));
  for (const Node& point : root["skipped"].items())
    result.skipped.push_back({read_case(point, threads), point["n"].count(), point["reason"].text()});
  return result;
}

}  // namespace

Json parse_result_json(std::string_view text) {
  const auto shallow = [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
    if (depth > 32) throw InputError("it is damaged: it nests too deeply");
    return true;
  };
  try {
    return parse_json(to_utf8(text), shallow);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw InputError("it is damaged, or not JSON: " + quote(what.substr(what.find("] ") + 2)));
  }
}

MachineRecord machine_from_json(const Json& json) {
  return read_machine({&json, "machine"});
}

SweepResult sweep_from_json(const Json& json) {
  return read_sweep({&json, ""});
}

SweepResult parse_sweep(std::string_view text) {
  return sweep_from_json(parse_result_json(text));
}

LabelledSweep load_sweep(const std::filesystem::path& path) {
  const std::string text = read_file(path);
  try {
    return {parse_sweep(text), LabelledSweep::Origin::file, path.filename().string()};
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", quote(path.string()), error.what()));
  }
}

std::vector<LabelledSweep> shipped_recordings() {
  std::vector<LabelledSweep> sweeps;
  for (const EmbeddedFile& file : embedded::recordings()) {
    sweeps.push_back({parse_sweep(file.bytes), LabelledSweep::Origin::recording, std::string(file.name)});
  }
  return sweeps;
}

}  // namespace motes
