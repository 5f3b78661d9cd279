// Runs the three-body figure-eight orbit for one period, on the GPU if there is one.
#include <cmath>
#include <iostream>
#include <motes/sim.hpp>

int main() try {
  motes::Sim sim({.scene = "figure-eight", .precision = "f64"});
  const auto start = sim.particles().front().position;

  const double ms = sim.step(1000);  // one period

  const auto end = sim.particles().front().position;
  const double miss = std::hypot(end[0] - start[0], end[1] - start[1]);
  std::cout << sim.backend() << " took " << ms << " ms to reach time " << sim.time()
            << ". The first body is back within " << miss << ".\n";
  return miss < 1e-4 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
