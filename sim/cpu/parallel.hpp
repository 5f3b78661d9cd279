#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "sim/core/model.hpp"

// Threads for the CPU backends. Bodies must not throw.
namespace motes::cpu {

using RangeBody = std::function<void(std::int64_t begin, std::int64_t end)>;

// One contiguous share a thread, the same share every time, so that it stays in that core's cache. Shares
// start at multiples of `array_padding` from `begin`. Threads that would get under `least` items stay asleep.
void for_shares(int threads, std::int64_t begin, std::int64_t end, std::int64_t least, const RangeBody& body);

// Hands out pieces of uneven or long work until all are done or `body` returns false. True if all were.
bool for_pieces(int threads, std::int64_t pieces, const std::function<bool(std::int64_t piece)>& body);

// Calls `body` on shares of `range`, with the records that belong to each share.
void for_records(int threads, const RecordRange& range, const std::function<void(const RecordRange&)>& body);

// Makes particles by `make(begin, end)` on all threads, looking for a cancellation every few milliseconds.
void generate_in_pieces(const StepContext& context, const RangeBody& make);

// Highway's name for the instruction set that the cpu backend uses here.
std::string simd_name();

}  // namespace motes::cpu
