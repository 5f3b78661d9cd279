#include "sim/base/timeline.hpp"

#include <algorithm>
#include <chrono>
#include <numeric>

namespace motes {

double now_ms() {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::string_view name_of(Stage stage) {
  constexpr std::array<std::string_view, all_stages.size()> names{
      "kernel", "upload", "download", "interop", "draw", "ui", "history", "stream", "waiting"};
  return names.at(static_cast<std::size_t>(stage));
}

double StageTimes::total() const {
  return std::accumulate(ms_.begin(), ms_.end(), 0.0);
}

double StageTimes::transfers() const {
  return (*this)[Stage::upload] + (*this)[Stage::download] + (*this)[Stage::interop];
}

StageTimes& StageTimes::operator+=(const StageTimes& more) {
  for (const Stage stage : all_stages) (*this)[stage] += more[stage];
  return *this;
}

StageTimes StageTimes::operator*(double times) const {
  StageTimes scaled = *this;
  for (double& ms : scaled.ms_) ms *= times;
  return scaled;
}

StageTimes attribute_to_stages(std::span<const Span> spans, double begin_ms, double end_ms) {
  // Draw outranks interop, because a buffer mapping that overlaps drawing is only waiting for the drawing to
  // end.
  constexpr std::array precedence{Stage::kernel, Stage::upload,  Stage::download, Stage::history,
                                  Stage::draw,   Stage::interop, Stage::ui,       Stage::stream};
  struct Edge {
    double at_ms;
    Stage stage;
    int change;
  };
  std::vector<Edge> edges;
  for (const Span& span : spans) {
    const double from = std::max(span.begin_ms, begin_ms);
    const double to = std::min(span.end_ms, end_ms);
    if (from >= to) continue;
    edges.push_back({from, span.task.stage, 1});
    edges.push_back({to, span.task.stage, -1});
  }
  std::ranges::sort(edges, {}, &Edge::at_ms);

  StageTimes times;
  StageTimes open_spans;
  double reached = begin_ms;
  for (const Edge& edge : edges) {
    const auto owner = std::ranges::find_if(precedence, [&](Stage stage) { return open_spans[stage] > 0; });
    times[owner == precedence.end() ? Stage::waiting : *owner] += edge.at_ms - reached;
    open_spans[edge.stage] += edge.change;
    reached = edge.at_ms;
  }
  times[Stage::waiting] += end_ms - reached;
  return times;
}

void add_by_task(std::vector<TaskTotal>& totals, std::span<const Span> spans) {
  for (const Span& span : spans) {
    const auto same =
        std::ranges::find_if(totals, [&](const TaskTotal& total) { return total.task.same_as(span.task); });
    if (same == totals.end()) {
      totals.push_back({span.task, span.ms()});
    } else {
      same->task.work += span.task.work;
      same->ms += span.ms();
    }
  }
}

}  // namespace motes
