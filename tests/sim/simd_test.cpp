#include <hwy/targets.h>

#include "sim/cpu/parallel.hpp"
#include "tests/support/fixtures.hpp"

namespace motes::test {
namespace {

// Users' CPUs are older and newer than this one, so this tries every instruction set that runs here.
TEST(Simd, EveryInstructionSetAgreesWithScalarFloat64) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_EQ(cpu::simd_name(), hwy::TargetName(target));
    for (const char* scene : {"tidal", "fountain", "plummer"}) {
      const auto reference = bodies_after(scene_config(scene, 1025, Backend::cpu_scalar, Precision::f64), 10);
      EXPECT_LT(relative_error(bodies_after(scene_config(scene, 1025, Backend::cpu), 10), reference), 2e-5)
          << scene << " on " << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

}  // namespace
}  // namespace motes::test
