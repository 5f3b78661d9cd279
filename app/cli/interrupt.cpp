#include "app/cli/interrupt.hpp"

#include <atomic>
#include <csignal>
#include <ctime>
#include <stdexcept>

namespace motes::cli {
namespace {

// A signal handler has no other way to reach the program. It is 0 until the first signal.
std::atomic<std::time_t> interrupted_at = 0;

// `timeout` and batch systems send each signal twice, to the process and to its group.
extern "C" void note_interrupt(int signal) {
  const std::time_t now = std::time(nullptr);
  std::time_t first = 0;
  const bool insists =
      !interrupted_at.compare_exchange_strong(first, now) && signal == SIGINT && now - first >= 2;
  static_cast<void>(std::signal(signal, insists ? SIG_DFL : note_interrupt));
  if (insists) static_cast<void>(std::raise(signal));
}

}  // namespace

InterruptHandler::InterruptHandler() {
  interrupted_at = 0;
  if (std::signal(SIGINT, note_interrupt) == SIG_ERR || std::signal(SIGTERM, note_interrupt) == SIG_ERR)
    throw std::runtime_error("cannot handle SIGINT and SIGTERM");
}

InterruptHandler::~InterruptHandler() {
  for (const int signal : {SIGINT, SIGTERM}) static_cast<void>(std::signal(signal, SIG_DFL));
}

bool InterruptHandler::interrupted() {
  return interrupted_at != 0;
}

}  // namespace motes::cli
