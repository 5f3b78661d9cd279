#pragma once

#include "app/cli/options.hpp"

// One file each. They throw InputError for a wrong call, and anything else for a failure.
namespace motes::cli {

void open_window(const Options& options);
void run(const Options& options);
void render(const Options& options);
void sweep(const Options& options);
void report(const Options& options);
void ceilings(const Options& options);
void info(const Options& options);
void list_scenes(const Options& options);
void lesson(const Options& options);
void doctor(const Options& options);

}  // namespace motes::cli
