#pragma once

#include "sim/models/gravity/loops.hpp"

// The CPU's loops over a range of bodies, for scalar or SIMD lanes. The last vector may run into the padding.
namespace motes::gravity {

template <class Lanes, class T>
MOTES_HD void sum_sources_in(const SourceSum<T>& sum, std::int64_t begin, std::int64_t end) {
  for (std::int64_t i = begin; i < end; i += Lanes::width) sum.template run<Lanes>(i);
}

template <class Lanes>
MOTES_HD void sum_forces_in(const RadauSystem& system, std::int64_t begin, std::int64_t end) {
  static_assert(8 % Lanes::width == 0, "the arrays are padded to a multiple of 8");
  for (std::int64_t i = begin; i < end; i += Lanes::width) sum_radau_forces<Lanes>(system, i);
}

template <class Lanes>
MOTES_HD double largest_lane(typename Lanes::Number value) {
  double lanes[Lanes::width];
  Lanes::store(value, lanes);
  double largest = 0;
  for (const double lane : lanes) largest = greater(largest, lane);
  return largest;
}

template <class Lanes>
MOTES_HD RadauMaxima<double> run_pass_in(const RadauSystem& system, const RadauScheme& scheme,
                                         const RadauPass& pass, std::int64_t begin, std::int64_t end) {
  using N = typename Lanes::Number;
  RadauMaxima<N> maxima{N(0), N(0), N(0)};
  for (std::int64_t i = begin; i < end; i += Lanes::width)
    maxima = maxima.joined(RadauBody<Lanes>(system, scheme, i).run(pass));
  if (!pass.reduces) return {};
  return {largest_lane<Lanes>(maxima.rate_squared), largest_lane<Lanes>(maxima.change),
          largest_lane<Lanes>(maxima.force_scale)};
}

// The bodies whose potential energy is summed, padded with massless ones.
struct PotentialSum {
  Vec3Array<double> positions;
  double* masses;
  double softening_squared;
};

}  // namespace motes::gravity
