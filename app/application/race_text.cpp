#include "app/application/race_text.hpp"

#include <fmt/format.h>

#include "sim/base/text.hpp"

namespace motes {

std::string side_name(const RaceExecutions& executions, std::size_t side, const Phrases& phrases) {
  const ExecutionConfig& own = executions.at(side);
  std::string name = phrases(own.on_gpu() ? "gpu" : "cpu");
  const bool is_usual = own.backend == Backend::cpu || own.uses(Transfer::interop);
  if (is_usual && executions[0].on_gpu() != executions[1].on_gpu()) return name;
  if (own.on_gpu()) return fmt::format("{} {}", name, name_of(own.transfer));
  return name + (own.backend == Backend::cpu ? " SIMD" : " scalar");
}

std::string describe_result(const RaceResult& result, const RaceExecutions& executions,
                            const Phrases& phrases) {
  if (result.kind == RaceResult::Kind::measuring) return phrases("measuring");
  if (result.kind == RaceResult::Kind::too_close) return phrases("too_close");
  const double factor = round_to_digits(result.speed_up, 2);
  return phrases("winner", {{"winner", side_name(executions, result.winner, phrases)},
                            {"loser", side_name(executions, 1 - result.winner, phrases)},
                            {"factor", fmt::format("{:.{}f}", factor, factor < 10 ? 1 : 0)}});
}

}  // namespace motes
