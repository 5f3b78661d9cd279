// The engine's entry points, which web/src/worker/engine.ts calls. With JSPI, each may suspend.
#include <cstdio>

#include "app/classroom/course.hpp"
#include "web/engine/page.hpp"

namespace {

// An exception that left WebAssembly would lose its message.
template <class Body>
auto reporting_errors(const Body& body) -> decltype(body()) {
  try {
    return body();
  } catch (const std::exception& error) {
    motes::web::post("failure", {{"text", error.what()}});
    return {};
  }
}

}  // namespace

extern "C" {

// The page lasts as long as the worker.
motes::web::Page* motes_start() {
  return reporting_errors([] { return std::make_unique<motes::web::Page>().release(); });
}

bool motes_frame(motes::web::Page* page) {
  return reporting_errors([&] { return page->frame(); });
}

// In a fresh worker, in place of the other two.
bool motes_lesson_child() {
  return reporting_errors([] {
    motes::find_lesson(motes::web::host()["lesson"].as<std::string>()).in_child(motes::Backend::webgpu, 0);
    return std::fflush(stdout) == 0;
  });
}

}  // extern "C"
