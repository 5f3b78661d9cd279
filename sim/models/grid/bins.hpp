#pragma once

#include "sim/core/model.hpp"
#include "sim/models/grid/cells.hpp"

namespace motes::grid {

// A counting sort on the GPU.
struct Bins {
  std::uint32_t* starts;    // each cell's count, and then its first place
  std::uint32_t* cells;     // each particle's
  std::uint32_t* arrivals;  // its turn in that cell, as the atomics fell
  std::uint32_t* members;   // the particles, cell by cell, in that order
};

// Queues the work that fills them. It also clears the `words_ahead` of the starts.
template <class T>
void fill_bins(const StepContext& context, const Cells<T>& cells, const Bins& bins, std::uint32_t words_ahead,
               Buffer& scratch);

}  // namespace motes::grid
