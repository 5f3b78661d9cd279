#pragma once

#include "app/application/documents.hpp"
#include "sim/base/platform_program.hpp"

namespace motes::cli {

using CommandLine = std::vector<std::string>;

// Tells a new process that it replaces a stalled one: "once" or "twice".
inline constexpr const char* stalled_variable = "MOTES_STALLED";

inline constexpr const char* cannot_relaunch = "Motes cannot relaunch itself here; start it again";

// The command line that opens the window with `config` again. `document` is the last file that was opened, if
// any.
CommandLine relaunch_words(const std::string& program, const SimulationConfig& config,
                           const Documents::Document* document);

// Replaces this process. Returns only where that cannot be done.
void relaunch(CommandLine words, std::span<const platform::Variable> variables);

}  // namespace motes::cli
