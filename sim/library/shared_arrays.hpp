#pragma once

#include "motes/sim.hpp"
#include "sim/simulation/simulation.hpp"

namespace motes::library {

// Lends the state's arrays to other code, and keeps the simulation right whatever that does with them.
class SharedArrays {
 public:
  // Throws InputError for a name that the model lacks.
  SimArray share(const Simulation& simulation, const std::string& name, bool writable);

  // Call before each use of the simulation.
  void take_back(Simulation& simulation);

 private:
  bool on_gpu_ = false;  // a kernel of the borrower's may be running, even if it has let go of the array
  std::shared_ptr<int> writers_;  // each writable array holds a copy
};

}  // namespace motes::library
