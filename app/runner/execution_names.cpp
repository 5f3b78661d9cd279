#include "app/runner/execution_names.hpp"

#include <algorithm>

#include "sim/base/text.hpp"

namespace motes {

std::string parse_execution_name(std::string_view text) {
  std::vector<std::string_view> names{"slow", "fast"};
  names.insert(names.end(), backend_names.begin(), backend_names.end());
  names.insert(names.end(), transfer_names.begin(), transfer_names.end());
  return std::string(names[find_name("backend or transfer mode", lower_case(trim(text)), names)]);
}

std::optional<ExecutionConfig> named_execution(std::string_view name, const Capabilities& capabilities,
                                               ExecutionConfig base) {
  const bool has_gpu = capabilities.machine.has_gpu();
  if (name == "slow") name = name_of(has_gpu ? Backend::cpu : Backend::cpu_scalar);
  if (name == "fast") name = has_gpu ? name_of(Transfer::interop) : name_of(Backend::cpu);
  if (std::ranges::count(backend_names, name) > 0) {
    base.backend = static_cast<Backend>(find_name("backend", name, backend_names));
  } else {
    base.backend = Backend::gpu;
    base.transfer = static_cast<Transfer>(find_name("transfer mode", name, transfer_names));
  }
  if (base.on_gpu() && !has_gpu) return std::nullopt;
  if (base.needs_interop() && capabilities.no_interop) base.transfer = Transfer::pinned;
  return base;
}

std::string_view execution_name(const ExecutionConfig& execution) {
  return execution.on_gpu() ? name_of(execution.transfer) : name_of(execution.backend);
}

}  // namespace motes
