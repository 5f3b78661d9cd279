#include "sim/simulation/timed_step.hpp"

#include <algorithm>

namespace motes {

void divide_graphs(int steps, bool samples_last, std::vector<Span>& spans,
                   std::vector<std::size_t>& span_counts) {
  const auto whole = spans.begin() + static_cast<std::ptrdiff_t>(span_counts.front());
  const auto on_device = [](auto first, auto last) {
    std::vector<Span> found;
    std::copy_if(first, last, std::back_inserter(found),
                 [](const Span& span) { return span.track == Track::device; });
    return found;
  };
  std::vector<Span> sample = on_device(spans.begin(), whole);
  std::vector<Span> parts;
  if (!sample.empty()) {
    // A task's cost drifts during a batch, so a sample at each end is fairer than one.
    if (const std::vector<Span> last = on_device(whole + 1, spans.end());
        samples_last && last.size() == sample.size()) {
      for (std::size_t k = 0; k < sample.size(); ++k) sample[k].end_ms += last[k].ms();
    }
    double sample_ms = 0;
    for (const Span& span : sample) sample_ms += span.ms();
    const double scale = sample_ms > 0 ? whole->ms() / (sample_ms * steps) : 0;
    double at_ms = whole->begin_ms;
    for (int step = 0; step < steps; ++step) {
      for (const Span& span : sample) {
        parts.push_back({span.task, Track::device, at_ms, at_ms + span.ms() * scale, true});
        at_ms = parts.back().end_ms;
      }
    }
    spans.insert(spans.erase(whole), parts.begin(), parts.end());
    if (span_counts.size() > 1) span_counts.back() += parts.size() - 1;
  }
  for (std::size_t step = 1; step <= static_cast<std::size_t>(steps); ++step)
    span_counts.insert(span_counts.begin() + static_cast<std::ptrdiff_t>(step),
                       span_counts.front() + step * sample.size());
}

bool timed_steps(Simulation& simulation, int count, VertexSink* sink, std::vector<TimedStep>& steps) {
  double begin_ms = now_ms();
  const int wanted_graphs = simulation.can_use_graphs() ? count - 2 : 0;
  const bool opens_early = wanted_graphs > 0 && sink != nullptr;
  if (opens_early) simulation.open_early(*sink);
  std::vector<std::size_t> span_counts;  // after each step that is not a graph
  int graphs = 0;
  bool complete = true;
  for (int done = 0; complete && done < count; done = graphs + static_cast<int>(span_counts.size())) {
    if (done == 1 && wanted_graphs > 0) {
      graphs = simulation.queue_as_graphs(wanted_graphs);
      complete = graphs == wanted_graphs;
    } else {
      complete = done + 1 == count ? simulation.step(sink) : simulation.queue_step();
      if (complete) span_counts.push_back(simulation.span_count());
    }
  }
  if (!complete && opens_early) simulation.pack(*sink);
  if (!complete) simulation.finish();
  const double end_ms = now_ms();

  std::vector<Span> spans = simulation.timeline().take();
  if (graphs > 0) divide_graphs(graphs, sink == nullptr, spans, span_counts);
  auto first = spans.begin();
  for (std::size_t k = 0; k < span_counts.size(); ++k) {
    const auto last = spans.begin() + static_cast<std::ptrdiff_t>(span_counts[k]);
    const auto left = static_cast<double>(span_counts.size() - k);
    // With the stage timers off, the steps share the time equally.
    const double own_end_ms = left == 1 || first == last ? begin_ms + (end_ms - begin_ms) / left
                                                         : std::clamp((last - 1)->end_ms, begin_ms, end_ms);
    steps.push_back({std::exchange(begin_ms, own_end_ms), own_end_ms, {std::exchange(first, last), last}});
  }
  return complete;
}

double StepBatch::early_transfer_ms() const {
  double ms = 0;
  for (std::size_t k = 0; k + 1 < steps.size(); ++k) {
    const std::vector<Span>& spans = steps[k].spans;
    if (!spans.empty() && spans.front().task.stage == Stage::interop) ms += spans.front().ms();
  }
  return ms;
}

}  // namespace motes
