#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "sim/base/statistics.hpp"
#include "sim/base/warning.hpp"
#include "sim/core/parameters.hpp"

// The pieces that every JSON output shares.
namespace motes {

using Json = nlohmann::ordered_json;

// Replaces invalid UTF-8, which a file name may contain, instead of throwing. Everything but ASCII is escaped,
// so that no control character in a name reaches a terminal.
inline std::string dump(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', true, Json::error_handler_t::replace) + "\n";
}

inline Json summary_json(const Summary& summary) {
  return {{"mean", summary.mean}, {"median", summary.median}, {"p05", summary.p05}, {"p95", summary.p95}};
}

inline Json summary_json(const std::vector<double>& samples) {
  return samples.empty() ? Json() : summary_json(summarise(samples));
}

inline Json warnings_json(const std::vector<Warning>& warnings) {
  Json json = Json::array();
  for (const Warning& warning : warnings) json.push_back({{"kind", warning.kind}, {"text", warning.text}});
  return json;
}

inline Json parameters_json(const Parameters& parameters) {
  Json json = Json::object();
  for (const ParameterSpec& spec : parameters.specs()) {
    json[spec.name] = spec.choices.empty() ? Json(parameters[spec.name]) : Json(parameters.text_of(spec.name));
  }
  return json;
}

}  // namespace motes
