#include "sim/cpu/parallel.hpp"

#include <hwy/targets.h>
#include <omp.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <exception>

namespace motes::cpu {
namespace {

// An exception may not leave a parallel region, so the first is stored and rethrown after the join.
class FirstError {
 public:
  template <class Work>
  void guard(const Work& work) noexcept {
    try {
      work();
    } catch (...) {
      if (!caught_.exchange(true)) error_ = std::current_exception();
    }
  }
  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::atomic<bool> caught_ = false;
  std::exception_ptr error_;
};

}  // namespace

void for_shares(int threads, std::int64_t begin, std::int64_t end, std::int64_t min_items,
                const RangeBody& body) {
  if (begin >= end) return;
  const std::int64_t shares = std::clamp<std::int64_t>((end - begin) / min_items, 1, threads);
  if (shares == 1) {
    body(begin, end);
    return;
  }
  const std::int64_t size = round_up((end - begin + shares - 1) / shares, array_padding);
  FirstError error;
  // The team keeps its size whatever the number of shares: resizing it would destroy and create threads.
#pragma omp parallel for schedule(static, 1) num_threads(threads)
  for (std::int64_t share = 0; share < shares; ++share) {
    const std::int64_t first = begin + share * size;
    if (first < end) error.guard([&] { body(first, std::min(first + size, end)); });
  }
  error.rethrow();
}

bool for_pieces(int threads, std::int64_t pieces, const std::function<bool(std::int64_t piece)>& body) {
  std::atomic<std::int64_t> next = 0;
  std::atomic<bool> complete = true;
  const auto work = [&] {
    for (std::int64_t piece = next++; piece < pieces && complete; piece = next++) {
      if (!body(piece)) complete = false;
    }
  };
  if (threads == 1 || pieces == 1) {
    work();
  } else {
    FirstError error;
#pragma omp parallel num_threads(threads)
    error.guard(work);
    error.rethrow();
  }
  return complete;
}

void for_vertices(int threads, const VertexRange& range, const std::function<void(const VertexRange&)>& body,
                  std::int64_t min_items) {
  for_shares(range.count < min_items ? 1 : threads, 0, range.count, 2048,
             [&](std::int64_t begin, std::int64_t end) { body(range.part(begin, end - begin)); });
}

void WorkLog::note(std::int64_t begin, std::int64_t end) {
  std::fill(threads_.begin() + begin / span_, threads_.begin() + (end + span_ - 1) / span_,
            static_cast<std::uint8_t>(omp_get_thread_num() % category_count));
}

void WorkLog::note(std::span<const std::uint32_t> particles) {
  const auto own = static_cast<std::uint8_t>(omp_get_thread_num() % category_count);
  for (const std::uint32_t i : particles) threads_[span_ == 1 ? i : i / span_] = own;
}

void generate_in_pieces(const StepContext& context, const RangeBody& make) {
  const int threads = context.config.execution.threads;
  const std::int64_t piece = std::int64_t{threads} << 15;
  State& state = context.state;
  while (state.count < context.config.count && !context.control.cancelled()) {
    const std::int64_t end = std::min(state.count + piece, context.config.count);
    for_shares(threads, state.count, end, 256, make);
    state.count = end;
    context.control.report(end, context.config.count);
  }
}

std::string simd_name() {
  // A lower bit is a better target.
  const auto usable = static_cast<std::uint64_t>(hwy::SupportedTargets() & HWY_TARGETS);
  return hwy::TargetName(std::int64_t{1} << std::countr_zero(usable));
}

}  // namespace motes::cpu
