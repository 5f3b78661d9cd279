#pragma once

#include "app/cli/options.hpp"
#include "app/show/documents.hpp"

namespace motes::cli {

// The command line that opens the window on `setup` again. `document` is the last file that was opened, if any.
std::vector<std::string> relaunch_words(const Setup& setup, const Documents::Document* document);

}  // namespace motes::cli
