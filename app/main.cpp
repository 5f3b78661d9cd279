#include <array>
#include <new>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "sim/core/error.hpp"
#include "sim/core/platform.hpp"

namespace {

using namespace motes;

// GNU OpenMP's idle workers spin for milliseconds, on cores that drawing could use, and it reads its
// settings only as it loads. This many turns still bridge the gap between two stages of a step.
void let_idle_workers_sleep(char** argv) {
  if (platform::environment("GOMP_SPINCOUNT") || platform::environment("OMP_WAIT_POLICY")) return;
  platform::restart_with(std::array{platform::Variable{"GOMP_SPINCOUNT", "10000"}}, argv);
}

void dispatch(const cli::Options& options) {
  switch (options.command) {
    case cli::Command::window:
      let_idle_workers_sleep(options.argv);
      cli::open_window(options);
      break;
    case cli::Command::render:
      let_idle_workers_sleep(options.argv);
      cli::render(options);
      break;
    case cli::Command::run:
      cli::run(options);
      break;
    case cli::Command::sweep:
      let_idle_workers_sleep(options.argv);
      cli::sweep(options);
      break;
    case cli::Command::report:
      cli::report(options);
      break;
    case cli::Command::ceilings:
      cli::ceilings(options);
      break;
    case cli::Command::info:
      cli::info(options);
      break;
    case cli::Command::scenes:
      cli::list_scenes(options);
      break;
    case cli::Command::lesson:
      let_idle_workers_sleep(options.argv);
      cli::lesson(options);
      break;
    case cli::Command::doctor:
      cli::doctor(options);
      break;
  }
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
