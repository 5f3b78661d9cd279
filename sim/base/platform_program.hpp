#pragma once

#include <filesystem>

namespace motes::platform {

// The running program's own file. Throws std::runtime_error if the system does not tell.
std::filesystem::path program_path();

}  // namespace motes::platform
