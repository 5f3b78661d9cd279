#pragma once

#include <optional>

#include "app/classroom/exercises/native_kernel.hpp"

namespace motes::exercises {

// NVIDIA's run-time compiler, version 12 or 13, loaded by name. It needs neither a GPU nor a driver.
class Nvrtc {
 public:
  // Without a card, code is compiled for Turing, the oldest that both versions know.
  static constexpr int default_capability = 75;

  // `capability` is 90 for 9.0.
  explicit Nvrtc(int capability = default_capability);

  // Why it cannot compile for this card, if it cannot.
  [[nodiscard]] const std::optional<Limitation>& limitation() const { return limitation_; }

  // Compiles to the card's machine code, or to PTX if the card is newer than the compiler. Throws
  // std::runtime_error if there is a limitation.
  [[nodiscard]] Compiled compile(const Submission& submission) const;

 private:
  std::unique_ptr<platform::SharedLibrary> library_;
  int architecture_ = 0;
  bool to_machine_code_ = false;
  std::optional<Limitation> limitation_;
};

}  // namespace motes::exercises
