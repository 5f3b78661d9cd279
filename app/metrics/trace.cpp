#include "app/metrics/trace.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "app/metrics/device_names.hpp"

namespace motes {
namespace {

// In microseconds from the start of the trace.
struct TraceSlice {
  const Span* span;
  double begin;
  double end;
};

// Multiples of 1/8 are exact in binary and in three decimals, so a reader that adds a slice's duration to its
// start gets exactly its end.
double trace_microseconds(double ms) {
  return std::round(8000 * ms) / 8;
}

// Perfetto drops a slice that starts inside another and ends after it. Rounded GPU timestamps can overlap so,
// and the later slice then starts where the earlier one ends.
void remove_partial_overlaps(std::vector<TraceSlice>& slices) {
  std::ranges::stable_sort(slices, {},
                           [](const TraceSlice& slice) { return std::pair(slice.begin, -slice.end); });
  std::vector<double> open_ends;
  double latest_begin = 0;
  for (TraceSlice& slice : slices) {
    slice.begin = std::max(slice.begin, latest_begin);
    for (; !open_ends.empty() && (open_ends.back() <= slice.begin || open_ends.back() < slice.end);
         open_ends.pop_back()) {
      slice.begin = std::max(slice.begin, open_ends.back());
    }
    slice.end = std::max(slice.end, slice.begin);
    latest_begin = slice.begin;
    open_ends.push_back(slice.end);
  }
}

}  // namespace

void Trace::add(std::span<const Span> spans) {
  if (spans_.size() < max_spans) spans_.insert(spans_.end(), spans.begin(), spans.end());
}

void Trace::add_frame(double begin_ms, double end_ms) {
  if (spans_.size() < max_spans && frames_.size() < max_spans)
    frames_.push_back({{Stage::waiting, "frame"}, Track::window, begin_ms, end_ms});
}

void Trace::note_device(const Machine& machine, const ExecutionConfig& execution) {
  if (!execution.on_gpu()) return;
  devices_.insert(mark_if_software(execution.backend->api, machine.is_software(execution)) +
                  (is_timed_to_completion(machine, execution) ? ", timed to completion" : ""));
}

bool Trace::save() {
  const std::string devices = devices_.empty() ? "device" : fmt::format("{}", fmt::join(devices_, " and "));
  constexpr std::size_t track_count = 5;
  const std::array<std::string_view, track_count> tracks{"window thread", "simulation thread", devices,
                                                         "OpenGL", "frames"};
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
  constexpr std::size_t frame_track = track_count - 1;
  std::array<std::vector<TraceSlice>, track_count> slices;
  const auto add_slice = [&](const Span& span, std::size_t track) {
    slices.at(track).push_back(
        {&span, trace_microseconds(span.begin_ms - origin_ms), trace_microseconds(span.end_ms - origin_ms)});
  };
  for (const Span& span : spans_) add_slice(span, static_cast<std::size_t>(span.track));
  for (const Span& frame : frames_) add_slice(frame, frame_track);
  for (std::size_t track = 0; track < tracks.size(); ++track) {
    remove_partial_overlaps(slices.at(track));
    // Task names are string literals in the code, so none needs escaping.
    for (const auto& [span, begin, end] : slices.at(track)) {
      file_.write(fmt::format(
          ",\n"
          R"({{"ph":"X","pid":1,"tid":{},"cat":"{}","name":"{}","ts":{:.3f},"dur":{:.3f},"args":{{"bytes":{:.0f}{}}}}})",
          track + 1, track == frame_track ? "frame" : name_of(span->task.stage), span->task.name, begin,
          end - begin, span->task.work.bytes, span->is_estimated ? R"(,"estimated":true)" : ""));
    }
  }
  file_.write("\n]}\n");
  file_.commit();
  return spans_.size() < max_spans;
}

}  // namespace motes
