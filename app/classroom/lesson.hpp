#pragma once

#include "app/classroom/bench.hpp"

namespace motes {

struct Figure {
  enum class Kind : std::uint8_t { bars, lines, timeline };

  Kind kind;
  std::string_view title;
  std::string_view unit = "ms";
  std::string_view x_title = {};
};

using Sentences = std::vector<std::string>;

// One file in lessons/. There, the lines between `// [1] A title` and `// [end]` are shown beside figure 1.
struct Lesson {
  std::string_view name;
  std::string_view question;
  std::vector<std::string_view> predictions;
  std::vector<Figure> figures;

  // From one machine's readings, which may lack the GPU's.
  Sentences (*explain)(const Readings&) = nullptr;

  void (*on_cpu)(Bench&) = nullptr;
  void (*on_gpu)(Bench&) = nullptr;  // null in a build without CUDA too
  void (*in_child)() = nullptr;      // prints to standard output
};

// In the order of the lecture.
std::vector<Lesson> all_lessons();

}  // namespace motes
