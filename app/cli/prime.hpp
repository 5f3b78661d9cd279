#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "sim/base/platform_program.hpp"

// On a Linux laptop with two GPUs, OpenGL starts on the integrated one, where CUDA has no interop. Variables
// that the driver reads as it loads move it to the NVIDIA card, so Motes starts itself again with them, once.
namespace motes::cli {

enum class PrimeAction : std::uint8_t { stay, try_offload, withdraw };

struct PrimeState {
  bool wants_interop = false;
  bool window_opened = false;
  bool draws_on_device = false;
  std::optional<std::string> attempt;  // MOTES_PRIME, which tells a restarted Motes what has been tried
  bool user_chose_vendor = false;
  bool has_prime = true;
};

inline PrimeAction decide_prime(const PrimeState& facts) {
  if (facts.attempt == "trying") return facts.window_opened ? PrimeAction::stay : PrimeAction::withdraw;
  const bool worth_it = facts.wants_interop && !facts.draws_on_device && !facts.attempt &&
                        !facts.user_chose_vendor && facts.has_prime;
  return worth_it ? PrimeAction::try_offload : PrimeAction::stay;
}

inline std::array<platform::Variable, 3> variables_for(PrimeAction move) {
  const bool on = move == PrimeAction::try_offload;
  return {{{"__NV_PRIME_RENDER_OFFLOAD", on ? "1" : nullptr},
           {"__GLX_VENDOR_LIBRARY_NAME", on ? "nvidia" : nullptr},
           {"MOTES_PRIME", on ? "trying" : "off"}}};
}

}  // namespace motes::cli
