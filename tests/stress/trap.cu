#include "tests/stress/injection.hpp"

namespace motes::test {
namespace {

__global__ void trap_kernel() {
  __trap();
}

}  // namespace

void launch_failing_kernel() {
  trap_kernel<<<1, 1>>>();
}

}  // namespace motes::test
