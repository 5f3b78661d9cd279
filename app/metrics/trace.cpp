#include "app/metrics/trace.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace motes {

void Trace::add(std::span<const Span> spans) {
  if (spans_.size() < most_spans) spans_.insert(spans_.end(), spans.begin(), spans.end());
}

void Trace::add_frame(double begin_ms, double end_ms) {
  if (spans_.size() < most_spans && frames_.size() < most_spans)
    frames_.push_back({{Stage::waiting, "frame"}, Track::window, begin_ms, end_ms});
}

bool Trace::save() {
  constexpr std::array tracks{"window thread", "simulation thread", "CUDA", "OpenGL", "frames"};
  file_.write(
      "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n"
      R"({"ph":"M","pid":1,"name":"process_name","args":{"name":"motes"}})");
  for (std::size_t track = 0; track < tracks.size(); ++track) {
    file_.write(
        fmt::format(",\n"
                    R"({{"ph":"M","pid":1,"tid":{},"name":"thread_name","args":{{"name":"{}"}}}})",
                    track + 1, tracks.at(track)));
  }
  double origin_ms = frames_.empty() ? now_ms() : frames_.front().begin_ms;
  for (const Span& span : spans_) origin_ms = std::min(origin_ms, span.begin_ms);
  // Names are the code's own literals, so none needs escaping.
  const auto write = [&](const Span& span, std::size_t track, std::string_view category) {
    file_.write(fmt::format(
        ",\n"
        R"({{"ph":"X","pid":1,"tid":{},"cat":"{}","name":"{}","ts":{:.3f},"dur":{:.3f},"args":{{"bytes":{:.0f}}}}})",
        track + 1, category, span.task.name, 1000 * (span.begin_ms - origin_ms), 1000 * span.ms(),
        span.task.work.bytes));
  };
  for (const Span& span : spans_) write(span, static_cast<std::size_t>(span.track), name_of(span.task.stage));
  for (const Span& frame : frames_) write(frame, tracks.size() - 1, "frame");
  file_.write("\n]}\n");
  file_.commit();
  return spans_.size() < most_spans;
}

}  // namespace motes
