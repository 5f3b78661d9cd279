#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/classroom/exercises/failure.hpp"

namespace motes::exercises {

// A student's file as tokens, without its comments and literals' contents. It is not preprocessed, so it serves
// to find lines for messages, and the compiler has the last word. The text must outlive it.
class SourceText {
 public:
  explicit SourceText(std::string_view text);

  // The first line, from `from`, on which these tokens follow one another; or 0.
  [[nodiscard]] int line_of(const std::vector<std::string_view>& words, int from = 1) const;
  [[nodiscard]] bool has(const std::vector<std::string_view>& words) const { return line_of(words) != 0; }

  // The last line that appears to write to an array, or 0.
  [[nodiscard]] int line_that_writes(std::string_view array) const;

  [[nodiscard]] bool has_unclosed_brace() const;

  // Names a CUDA construct that the emulation lacks, preferring one on the given line.
  [[nodiscard]] std::optional<Failure> find_unsupported(int line) const;

  // The text for the emulation, on the same lines: each __shared__ variable is made static and declared to the
  // harness, and each `return;` is announced to it.
  struct Rewritten {
    std::string text;
    std::optional<Failure> failure;
  };
  [[nodiscard]] Rewritten for_emulation() const;

 private:
  struct Token {
    std::string_view text;  // a word, a number or one character
    int line;
  };
  struct Declaration {
    std::vector<std::string_view> names;
    std::size_t end = 0;  // the index of its semicolon
    bool is_static = false;
    bool is_extern = false;
    bool is_initialised = false;
  };

  [[nodiscard]] std::string_view word(std::size_t index) const;
  [[nodiscard]] Declaration declaration_at(std::size_t index) const;

  std::string_view text_;
  std::vector<Token> tokens_;
};

}  // namespace motes::exercises
