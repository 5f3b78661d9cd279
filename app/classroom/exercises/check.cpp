#include "app/classroom/exercises/check.hpp"

#include <random>

#include "app/classroom/exercises/cpu_check.hpp"
#include "app/classroom/exercises/native_check.hpp"

namespace motes::exercises {

CheckResult check(const Submission& submission, const CheckOptions& options) {
  CheckResult result;
  result.submission = submission;
  const std::uint64_t seed = options.seed ? *options.seed : std::random_device()();
  // Returns whether the step passed.
  const auto step = [&](std::string_view name, const std::function<std::optional<Failure>()>& action) {
    if (options.progress) options.progress(name);
    result.failure = action();
    return result.passed();
  };

  CpuCheck cpu(result, options);
  if (!step("compiling", [&] { return cpu.compile(); })) return result;
  NativeCheck native(result, options);
  if (!step("compiling", [&] { return native.compile(); })) return result;
  if (!step("running on the CPU under sanitizers", [&] { return cpu.run(seed); })) return result;
  result.failure = native.run();
  return result;
}

}  // namespace motes::exercises
