#pragma once

#include "app/classroom/framework/lesson.hpp"
#include "app/lab/chart.hpp"
#include "app/lab/json.hpp"
#include "app/runner/capabilities.hpp"
#include "app/runner/worker.hpp"

// Runs a lesson, and prepares its results for the terminal and the window.
namespace motes {

struct LessonResult {
  Readings here;
  std::optional<Readings> recorded;  // from the H100, if the lesson has a GPU part that cannot run here

  // The API whose results are shown.
  [[nodiscard]] std::string_view api() const { return recorded ? recorded->api : here.api; }
};

struct LessonProgress {
  double fraction = 0;  // of the readings, going by how many the recording has
  std::string latest;   // the label of the last series that was measured
};

// In the order of the lecture.
std::vector<Lesson> all_lessons();

// Throws InputError, listing the valid names.
Lesson find_lesson(std::string_view name);

// The backend of the lesson's GPU part: `preferred` if it will do, or else the best that will, or else the
// CPU's.
Backend backend_for(const Lesson& lesson, const Machine& machine, Backend preferred);

// `program` is this executable, for child processes. With OpenGL in `capabilities`, `on_gl_thread` must reach
// the thread whose context is current.
LessonResult run_lesson(const Lesson& lesson, const Capabilities& capabilities, Backend preferred,
                        const std::string& program, const std::function<bool()>& keep_running,
                        const OnGlThread& on_gl_thread = call_directly,
                        const std::function<void(const LessonProgress&)>& on_progress = {});

// Runs the lesson's `in_child` in a fresh process, or in a browser in a fresh worker. Returns what it printed.
std::string run_lesson_child(const std::string& program, std::string_view lesson, Backend backend, int device);

std::optional<Readings> recorded_readings(std::string_view lesson);

struct ShownSeries {
  std::string label;  // ends in "(recorded)" if it is
  bool wrong = false;
  bool recorded = false;
  std::vector<Reading> points = {};
};

// One machine's part of a figure. Each has its own axes, so that two machines never appear to compete.
struct FigurePanel {
  std::string heading;  // names the machine
  bool recorded = false;
  std::vector<ShownSeries> series = {};
};

// This machine's panel if it measured anything, and the recording's if the figure needs a GPU.
std::vector<FigurePanel> panels_of(const LessonResult& result, int figure);

// That the machine was busy, or that a software adapter ran, to be shown before any result.
Sentences warnings_of(const Readings& readings);

std::uint32_t colour_of(const ShownSeries& series, std::size_t index);
std::string format_reading(double value, std::string_view unit);
Chart chart_of(const Figure& figure, const std::vector<ShownSeries>& all);
BarChart bars_of(const Figure& figure, const std::vector<ShownSeries>& all);  // for bars or a timeline

// The sentences about one machine. No ratio is ever taken between two.
struct Explanation {
  std::string heading;
  bool recorded = false;
  Sentences sentences;
  std::vector<std::string> printed;
};

std::vector<Explanation> explanations_of(const Lesson& lesson, const LessonResult& result);

struct RightAnswer {
  std::size_t index = 0;
  bool recorded = false;  // only the recording supports it
};

std::optional<RightAnswer> right_answer(const Lesson& lesson, const LessonResult& result);

// "Measured here: C, The same.", or that the measurement supports no answer.
std::string describe_answer(const Lesson& lesson, const LessonResult& result);

// Lines of the lesson's source file that are marked to be shown.
struct Excerpt {
  int figure = 0;
  std::string title;
  std::string code;
};

std::vector<Excerpt> excerpts_of(const Lesson& lesson, std::string_view api);

Json lesson_json(const Lesson& lesson, const LessonResult& result);

// Reads what `lesson_json` wrote. Throws Json::exception if it is damaged.
LessonResult lesson_result_from(const Json& json);

}  // namespace motes
