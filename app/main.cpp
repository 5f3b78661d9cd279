#include <exception>
#include <new>

#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "sim/base/error.hpp"

int main(int argc, char** argv) {
  using namespace motes;
  try {
    cli::execute_command_line(argc, argv);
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
