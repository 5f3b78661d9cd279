#pragma once

namespace motes::cli {

// While it exists, SIGINT and SIGTERM only set a flag, so that the command can stop at a point of its choosing.
// A second SIGINT, two seconds or more after the first signal, ends the process at once.
class InterruptHandler {
 public:
  InterruptHandler();
  ~InterruptHandler();
  InterruptHandler(const InterruptHandler&) = delete;
  InterruptHandler& operator=(const InterruptHandler&) = delete;

  [[nodiscard]] static bool interrupted();
};

}  // namespace motes::cli
