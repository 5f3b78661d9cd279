#pragma once

#include <emscripten/val.h>

#include <span>

#include "app/lab/json.hpp"

// The JavaScript that runs the engine. web/src/worker/host.ts has what it offers.
namespace motes::web {

using emscripten::val;

inline val host() {
  return val::module_property("host");
}

// Without the browser's promise integration (JSPI) the engine cannot wait for a promise, and has no GPU.
inline bool can_suspend() {
  return host()["canSuspend"].as<bool>();
}

struct Settled {
  bool fulfilled;
  val value;  // or the reason for its rejection
};

// Lets the worker's event loop run until the promise is settled. It needs `can_suspend`.
Settled await(const val& promise);

// Sends a message to the page. web/src/messages.ts lists them.
inline void post(std::string_view type, Json message) {
  message["type"] = type;
  host().call<void>("post", dump(message, -1));
}

// A typed array over the engine's memory, and not a copy.
template <class Element, class Value>
val view_of(std::span<Value> values) {
  // NOLINTNEXTLINE(*-reinterpret-cast)
  const auto* const first = reinterpret_cast<const Element*>(values.data());
  return val(emscripten::typed_memory_view(values.size_bytes() / sizeof(Element), first));
}

}  // namespace motes::web
