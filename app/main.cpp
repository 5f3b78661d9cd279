#include <array>
#include <new>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "sim/base/error.hpp"
#include "sim/base/platform.hpp"

namespace {

using namespace motes;

// GNU OpenMP's idle workers spin for milliseconds, on cores that drawing could use, and it reads its
// settings only as it loads. This many turns still bridge the gap between two stages of a step.
void let_idle_workers_sleep(char** argv) {
  if (platform::environment("GOMP_SPINCOUNT") || platform::environment("OMP_WAIT_POLICY")) return;
  platform::restart_with(std::array{platform::Variable{"GOMP_SPINCOUNT", "10000"}}, argv);
}

void dispatch(const cli::Options& options) {
  using enum cli::Command;
  const cli::Command command = options.command;
  if (command == window || command == render || command == sweep || command == lesson)
    let_idle_workers_sleep(options.argv);
  if (command == window) cli::open_window(options);
  if (command == run) cli::run(options);
  if (command == render) cli::render(options);
  if (command == sweep) cli::sweep(options);
  if (command == report) cli::report(options);
  if (command == ceilings) cli::ceilings(options);
  if (command == info) cli::info(options);
  if (command == scenes) cli::list_scenes(options);
  if (command == lesson) cli::lesson(options);
  if (command == doctor) cli::doctor(options);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (const auto options = cli::parse_options(argc, argv)) dispatch(*options);
    return 0;
  } catch (const InputError& error) {
    cli::remark(error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    cli::remark("out of memory");
  } catch (const std::exception& error) {
    cli::remark(error.what());
  }
  return 1;
}
