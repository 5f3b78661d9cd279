#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/resolve.hpp"
#include "app/lab/roofline.hpp"
#include "app/lab/sweep_file.hpp"

namespace motes::cli {

void ceilings(const Options& options) {
  const Machine machine = detect_machine_for(options);
  const int device = options.device.value_or(0);
  Ceilings measured;
  for (const auto& part : plan_ceilings(machine, device, measured)) part();

  const MachineRecord record = MachineRecord::of(machine, device);
  std::string text = record.name() + "\n";
  for (const auto& [name, figure] : list_ceilings(measured)) text += fmt::format("{:<24}{}\n", name, figure);
  print(options.json ? ceilings_to_json(record, measured) : text);
}

}  // namespace motes::cli
