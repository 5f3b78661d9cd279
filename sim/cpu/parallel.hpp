#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "sim/core/model.hpp"

// Threads for the CPU backends.
namespace motes::cpu {

using RangeBody = std::function<void(std::int64_t begin, std::int64_t end)>;

// One contiguous share a thread, the same share every time, so that it stays in that core's cache. Shares
// start at multiples of `array_padding` from `begin`. Threads that would get under `least` items stay asleep.
void for_shares(int threads, std::int64_t begin, std::int64_t end, std::int64_t least, const RangeBody& body);

// Hands out pieces of uneven or long work until all are done or `body` returns false. True if all were.
bool for_pieces(int threads, std::int64_t pieces, const std::function<bool(std::int64_t piece)>& body);

// Between frames the other threads sleep, and waking them takes as long as the lightest work on this many
// particles.
inline constexpr std::int64_t worth_waking = 50'000;

// Calls `body` on shares of `range`, with the records that belong to each share. Under `least`, there is one
// share.
void for_records(int threads, const VertexRange& range, const std::function<void(const VertexRange&)>& body,
                 std::int64_t least = worth_waking);

// Times `body(i, record)` for every particle of `ranges`. The record is null if none is wanted.
template <class Body>
void for_each_particle(const StepContext& context, const Task& task, VertexRanges ranges, std::int64_t least,
                       const Body& body) {
  const auto for_share = [&](const VertexRange& share) {
    for (std::int64_t k = 0; k < share.count; ++k) body(share.first + k, share.part(k, 1).vertices);
  };
  context.timeline.time(task, Track::worker, [&] {
    for (const VertexRange& range : ranges)
      for_records(context.config.execution.stepping_threads(), range, for_share, least);
  });
}

// Which thread took which particles, in steps of `span`.
class WorkLog {
 public:
  explicit WorkLog(std::int64_t span = array_padding) : span_(span) {}

  void fit(std::int64_t count) { threads_.resize(static_cast<std::size_t>(count / span_ + 1)); }

  // The calling thread has taken these.
  void note(std::int64_t begin, std::int64_t end);
  void note(std::span<const std::uint32_t> particles);

  [[nodiscard]] Workers workers() const { return {threads_.data(), span_}; }

 private:
  std::int64_t span_;
  std::vector<std::uint8_t> threads_;
};

template <class T, class Own>
void recolour(const StepContext& context, VertexRanges ranges, WorkLog& log, const Own& own) {
  log.fit(context.state.count);
  for_each_particle(context, recolour_task(context), ranges, worth_waking,
                    make_recolourer<T>(context, log.workers(), own));
}

// Makes particles by `make(begin, end)` on all threads, looking for a cancellation every few milliseconds.
void generate_in_pieces(const StepContext& context, const RangeBody& make);

// Highway's name for the instruction set that the cpu backend uses here.
std::string simd_name();

}  // namespace motes::cpu
