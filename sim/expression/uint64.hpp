#pragma once

#include "sim/expression/traced.hpp"

namespace motes::expression {

// A traced 64-bit unsigned integer, in two halves, since WGSL has none.
class Uint64 {
 public:
  // NOLINTBEGIN(*-explicit-*)
  Uint64(std::uint64_t value = 0) : low_(value), high_(value >> 32U) {}
  Uint64(const Uint& low, const Uint& high = 0) : low_(low), high_(high) {}
  // NOLINTEND(*-explicit-*)

  explicit operator Uint() const { return low_; }
  explicit operator Int() const { return Int(low_); }

  friend Uint64 operator~(const Uint64& a) { return {~a.low_, ~a.high_}; }
  friend Uint64 operator^(const Uint64& a, const Uint64& b) { return {a.low_ ^ b.low_, a.high_ ^ b.high_}; }

  friend Uint64 operator+(const Uint64& a, const Uint64& b) {
    const Uint low = a.low_ + b.low_;
    return {low, a.high_ + b.high_ + Uint(low < a.low_)};
  }
  friend Uint64 operator-(const Uint64& a, const Uint64& b) {
    return {a.low_ - b.low_, a.high_ - b.high_ - Uint(a.low_ < b.low_)};
  }
  friend Uint64 operator*(const Uint64& a, const Uint64& b) {
    return {a.low_ * b.low_, high_half_of_product(a.low_, b.low_) + a.low_ * b.high_ + a.high_ * b.low_};
  }

  // By 1 to 63 bits.
  friend Uint64 operator<<(const Uint64& a, unsigned bits) {
    if (bits >= 32) return {Uint(0), a.low_ << (bits - 32)};
    return {a.low_ << bits, a.high_ << bits | a.low_ >> (32 - bits)};
  }
  friend Uint64 operator>>(const Uint64& a, unsigned bits) {
    if (bits >= 32) return {a.high_ >> (bits - 32)};
    return {a.low_ >> bits | a.high_ << (32 - bits), a.high_ >> bits};
  }

  // By 0 to 63 bits.
  friend Uint64 operator>>(const Uint64& a, const Uint& bits) {
    const Uint part = bits % 32;
    const Uint low = a.low_ >> part | a.high_ << 1 << (31 - part);
    return {select(bits < 32, low, a.high_ >> part), select(bits < 32, a.high_ >> part, Uint(0))};
  }

  // It calls prelude.wgsl's copy. Traced at each of its many uses, it would make a kernel slow to compile.
  friend Uint64 split_mix(const Uint64& a) {
    return {Uint::with_text(Op::function, "split_mix_low", a.low_, a.high_),
            Uint::with_text(Op::function, "split_mix_high", a.low_, a.high_)};
  }

 private:
  static Uint high_half_of_product(const Uint& a, const Uint& b) {
    const Uint middle = (a >> 16) * (b & 0xFFFF) + ((a & 0xFFFF) * (b & 0xFFFF) >> 16);
    const Uint other_middle = (a & 0xFFFF) * (b >> 16) + (middle & 0xFFFF);
    return (a >> 16) * (b >> 16) + (middle >> 16) + (other_middle >> 16);
  }

  Uint low_;
  Uint high_;
};

}  // namespace motes::expression
