#include "app/classroom/course.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <sstream>

#include "app/lab/measurement.hpp"
#include "embedded/lesson_recordings.hpp"
#include "embedded/lesson_sources.hpp"
#include "sim/base/child_process.hpp"
#include "sim/base/text.hpp"
#include "sim/io/file.hpp"

namespace motes {
namespace {

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  std::istringstream stream{std::string(text)};
  for (std::string line; std::getline(stream, line);) lines.push_back(line.substr(0, line.find('\r')));
  return lines;
}

std::vector<std::string> run_child(const std::string& program, std::string_view lesson, int device) {
  namespace fs = std::filesystem;
  struct Folder {
    fs::path path = fs::temp_directory_path() / fmt::format("motes-lesson-{}", std::random_device()());

    Folder() {
      if (!fs::create_directory(path)) throw std::runtime_error("cannot make " + quote(path.string()));
    }
    ~Folder() {
      std::error_code ignored;
      fs::remove_all(path, ignored);
    }
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
  } const folder;
  const fs::path output = folder.path / "output";
  ChildProcess child({program, "lesson", std::string(lesson), "--device", std::to_string(device), "--as-child",
                      output.string()});
  if (child.finish() != 0) throw std::runtime_error("the lesson's second process failed");
  return lines_of(read_file(output));
}

std::optional<double> delivered_ms(const Capabilities& capabilities, const SimulationConfig& config) {
  if (!capabilities.has_opengl() || (config.execution.uses(Transfer::interop) && capabilities.no_interop))
    return std::nullopt;
  Measurement measurement(capabilities, {config.execution, config.precision, ""}, config, 200, nullptr);
  while (!measurement.advance(HUGE_VAL)) {
  }
  return measurement.point().step.summary.median;
}

Json json_of(const Readings& readings) {
  Json points = Json::array();
  for (const Reading& point : readings.points) {
    points.push_back({{"figure", point.figure},
                      {"series", point.series},
                      {"x", point.x},
                      {"y", point.y},
                      {"gpu", point.on_gpu},
                      {"wrong", point.series.starts_with(wrong_prefix)}});
  }
  return {{"machine", readings.machine},
          {"points", points},
          {"facts", readings.facts},
          {"printed", readings.printed}};
}

}  // namespace

Lesson find_lesson(std::string_view name) {
  const std::vector<Lesson> lessons = all_lessons();
  return lessons[find_name("lesson", name, names_of(lessons, &Lesson::name))];
}

LessonResult run_lesson(const Lesson& lesson, const Capabilities& capabilities, int device,
                        const std::string& program, const std::function<bool()>& go_on,
                        const OnGlThread& on_gl_thread) {
  Bench bench(capabilities.machine, device,
              {go_on,
               [&](const SimulationConfig& config) {
                 std::optional<double> ms;
                 on_gl_thread([&] { ms = delivered_ms(capabilities, config); });
                 return ms;
               },
               [&] { return run_child(program, lesson.name, device); }});
  bench.readings.machine = MachineRecord::of(capabilities.machine, device).name();
  if (lesson.on_cpu != nullptr) lesson.on_cpu(bench);
  if (lesson.on_gpu != nullptr && capabilities.machine.has_gpu()) {
    cuda::select_device(device);
    bench.on_gpu = true;
    lesson.on_gpu(bench);
    return {bench.readings, std::nullopt};
  }
  std::optional<Readings> recorded = recorded_readings(lesson.name);
  if (recorded && std::ranges::none_of(recorded->points, &Reading::on_gpu)) recorded.reset();
  return {bench.readings, recorded};
}

std::optional<Readings> recorded_readings(std::string_view lesson) {
  const auto files = embedded::lesson_recordings();
  const auto file = std::ranges::find(files, std::string(lesson) + ".json", &EmbeddedFile::name);
  if (file == files.end()) return std::nullopt;
  const Json json = Json::parse(file->bytes).at("measured");
  Readings readings{json.at("machine"), {}, json.at("facts"), json.at("printed")};
  for (const Json& point : json.at("points"))
    readings.points.push_back(
        {point.at("figure"), point.at("series"), point.at("x"), point.at("y"), point.at("gpu")});
  return readings;
}

std::vector<ShownSeries> series_of(const LessonResult& result, int figure) {
  std::vector<ShownSeries> all;
  const auto add = [&](const Reading& point, bool recorded) {
    if (point.figure != figure) return;
    const std::string label = recorded ? point.series + " (recorded)" : point.series;
    auto series = std::ranges::find(all, label, &ShownSeries::label);
    if (series == all.end()) series = all.insert(series, {label, label.starts_with(wrong_prefix), recorded});
    series->points.push_back(point);
  };
  for (const Reading& point : result.here.points) add(point, false);
  // With its own CPU's, so that the recorded GPU has something to be compared with.
  const auto needs_gpu = [&](const Reading& point) { return point.figure == figure && point.on_gpu; };
  if (result.recorded && std::ranges::any_of(result.recorded->points, needs_gpu)) {
    for (const Reading& point : result.recorded->points) add(point, true);
  }
  return all;
}

std::uint32_t colour_of(const ShownSeries& series, std::size_t index) {
  constexpr std::array<std::uint32_t, 4> cpu{0xF0A91E, 0xF0E442, 0xCC79A7, 0xF2F5FA};
  constexpr std::array<std::uint32_t, 6> gpu{0x1FBF92, 0x56B4E9, 0x9C8CFF, 0xA8E6CF, 0x3D7BFF, 0x9AA6BC};
  if (series.wrong) return 0xE8601C;
  return series.points.front().on_gpu ? gpu.at(index % gpu.size()) : cpu.at(index % cpu.size());
}

std::string format_reading(double value, std::string_view unit) {
  if (value == 0) return "0";
  if (unit != "ms")
    return fmt::format("{} {}", value < 0.01 ? fmt::format("{:.1e}", value) : format_figure(value), unit);
  return value < 1e-3 ? format_figure(value * 1e6) + " ns" : format_ms(value);
}

Chart chart_of(const Figure& figure, const std::vector<ShownSeries>& all) {
  const auto start = [](double value) { return std::pow(10.0, std::floor(std::log10(value))); };
  Chart chart{{1, 1, plain_label, std::string(figure.x_title)},
              {1, 1, figure.unit == "ms" ? ms_label : plain_label, std::string(figure.unit)}};
  for (std::size_t index = 0; index < all.size(); ++index) {
    const ShownSeries& series = all[index];
    ChartLine line{series.label, colour_of(series, index), 1, series.points.size() > 1 ? 3.0F : 0.0F,
                   series.recorded ? Marker::hollow : Marker::filled};
    for (const Reading& point : series.points) {
      if (point.x > 0 && point.y > 0)
        line.points.push_back({point.x, point.y, 0, 0, series.wrong, format_reading(point.y, figure.unit)});
    }
    if (line.points.empty()) continue;
    if (chart.lines.empty()) {
      chart.x.low = chart.x.high = start(line.points.front().x);
      chart.y.low = chart.y.high = start(line.points.front().y);
    }
    chart.add(std::move(line));
  }
  return chart;
}

std::vector<Explanation> explanations_of(const Lesson& lesson, const LessonResult& result) {
  std::vector<Explanation> all{
      {"Measured here, on " + result.here.machine, false, lesson.explain(result.here), result.here.printed}};
  if (all.front().sentences.empty()) all.clear();
  if (const auto& recorded = result.recorded)
    all.push_back({"There is no GPU here. Recorded on " + recorded->machine, true, lesson.explain(*recorded),
                   recorded->printed});
  return all;
}

std::vector<Excerpt> excerpts_of(const Lesson& lesson) {
  std::string file(lesson.name);
  std::ranges::replace(file, '-', '_');
  std::vector<Excerpt> excerpts;
  std::optional<std::size_t> indent;
  for (const std::string& line : lines_of(bytes_of(embedded::lesson_sources(), file + ".inl"))) {
    const std::string_view words = trim(line);
    if (words == "// [end]") {
      indent.reset();
    } else if (words.starts_with("// [")) {
      indent = line.find('/');
      excerpts.push_back({words.at(4) - '0', std::string(words.substr(7)), ""});
    } else if (indent) {
      excerpts.back().code += line.substr(std::min({*indent, line.size(), line.find_first_not_of(' ')})) + "\n";
    }
  }
  return excerpts;
}

Json lesson_json(const Lesson& lesson, const LessonResult& result) {
  Json json{{"format", 1},
            {"lesson", lesson.name},
            {"question", lesson.question},
            {"figures", Json::array()},
            {"measured", json_of(result.here)},
            {"recorded", result.recorded ? json_of(*result.recorded) : Json()}};
  for (const Figure& figure : lesson.figures)
    json["figures"].push_back({{"title", figure.title}, {"unit", figure.unit}, {"x", figure.x_title}});
  json["measured"]["explanation"] = lesson.explain(result.here);
  if (result.recorded) json["recorded"]["explanation"] = lesson.explain(*result.recorded);
  return json;
}

}  // namespace motes
