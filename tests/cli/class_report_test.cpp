#include <fmt/format.h>

#include <algorithm>

#include "app/classroom/class_results.hpp"
#include "app/classroom/exercises/result_file.hpp"
#include "app/lab/sweep_file.hpp"
#include "embedded/fixtures.hpp"
#include "sim/io/file.hpp"
#include "tests/support/process.hpp"

namespace motes::test {
namespace {

SweepResult handed_in(const std::string& name, double ms, const std::string& cpu = "Laptop",
                      double uncertainty = 0.01) {
  SweepResult sweep;
  sweep.name = name;
  sweep.machine = {cpu, 4, "AVX2", "", ""};
  sweep.plan.scene = "tidal";
  sweep.plan.model = "field";
  sweep.complete = true;
  for (const std::int64_t count : {1000, 2000, 5000}) {
    SweepPoint& point = sweep.points.emplace_back();
    point.of.execution.backend = Backend::cpu;
    point.count = count;
    point.step = Timings::of({ms * static_cast<double>(count) / 5000});
    point.step.uncertainty = count == 5000 ? uncertainty : 0.01;
  }
  return sweep;
}

std::string exercise_result(const std::string& name, bool passed) {
  exercises::CheckResult result;
  result.submission =
      exercises::parse_submission("mine.cpp", "// motes exercise: energy\n#error never compiled\n");
  result.name = name;
  result.machine = machine_json({"Laptop", 4, "AVX2", "", ""});
  if (passed) {
    exercises::KernelTiming timing;
    timing.kernel = "yours";
    timing.n = 1000;
    timing.samples = {2, 2, 2};
    timing.work = exercises::CallSizes(*result.submission.exercise, timing.n).work();
    timing.roof = {1e10, 1e11, 1e11, 1e6};
    result.timings.push_back(exercises::timing_json(timing));
  } else {
    result.failure = {exercises::Failure::Kind::race, 2, "Two threads <write> the total."};
  }
  return dump(exercises::result_json(result));
}

ClassResults class_of(const std::vector<SweepResult>& sweeps) {
  std::vector<SavedResult> files;
  files.reserve(sweeps.size());
  for (const SweepResult& sweep : sweeps)
    files.push_back(parse_saved_result(fmt::format("{}.json", files.size()), sweep_to_json(sweep)));
  return gather_class(files, {});
}

TEST(ClassResults, RankOnlyWithinLikeHardwareAndTieWithinTheNoise) {
  SweepResult busy = handed_in("busy", 1);
  busy.points.back().busy = true;
  const ClassResults results = class_of(
      {handed_in("slow", 20), handed_in("a", 10), handed_in("b", 10.2), handed_in("other", 1, "Desktop"), busy,
       handed_in("wild", 1, "Laptop", 0.4), handed_in("noisy", 40, "Laptop", 0.08)});
  ASSERT_EQ(results.tasks.size(), 1U);
  EXPECT_EQ(results.tasks[0].count, 5000);
  const auto standing = [&](std::string_view name) {
    const ClassEntry& entry = *results.tasks[0].find(name);
    return fmt::format("{}{}/{} {}", entry.tied ? "=" : "", entry.place, entry.out_of,
                       entry.notes.empty() ? "" : entry.notes[0]);
  };
  EXPECT_EQ(standing("a"), "=1/4 ");
  EXPECT_EQ(standing("b"), "=1/4 ");
  EXPECT_EQ(standing("slow"), "3/4 ");
  EXPECT_EQ(standing("noisy"), "4/4 noisy");
  EXPECT_EQ(standing("other"), "1/1 ");
  EXPECT_EQ(standing("busy"), "0/0 busy");
  EXPECT_EQ(standing("wild"), "0/0 too noisy");
}

TEST(ClassResults, KeepOtherSettingsApartAndLoseNoNamesake) {
  SweepResult easier = handed_in("c", 1);
  easier.plan.settings = {"drag=0.5"};
  const ClassResults results = class_of({easier, handed_in("Li", 5), handed_in("Li", 6)});
  ASSERT_EQ(results.tasks.size(), 2U);
  EXPECT_EQ(results.tasks[1].title, "sweep tidal (variant 2)");
  EXPECT_EQ(results.tasks[1].difference, "drag=0.5");
  EXPECT_EQ(results.names, (Words{"c", "Li (1.json)", "Li (2.json)"}));
}

TEST(ClassResults, NameAFileByTheDistinguishingPartOfItsPath) {
  const auto names = [](const Words& paths) {
    std::vector<SavedResult> files;
    for (const std::string& path : paths) {
      files.push_back(parse_saved_result(
          path, path.ends_with("energy.json") ? exercise_result("", true) : sweep_to_json(handed_in("", 1))));
    }
    return gather_class(files, {}).names;
  };
  EXPECT_EQ(names({"in/ann/lab/tidal.json", "in/ann/lab/energy.json", "in/bo/lab/tidal.json"}),
            (Words{"ann", "bo"}));
  EXPECT_EQ(names({"in/ann.json", "in/bo.json"}), (Words{"ann", "bo"}));
  EXPECT_EQ(names({"x/ann.json", "x/bo.json", "y/ann.json", "y/cy.json"}),
            (Words{"x/ann", "x/bo", "y/ann", "y/cy"}));
}

TEST(ClassResults, KeepNamesAsText) {
  const ClassResults results =
      class_of({handed_in("=1+1", 1), handed_in("007", 2), handed_in("Doe, \"J\"", 3), handed_in("<b>", 4)});
  for (const char* row : {"\n\"'=1+1\",Laptop", "\n\"'007\",Laptop", "\n\"Doe, \"\"J\"\"\",Laptop"})
    EXPECT_TRUE(contains(class_to_csv(results), row));
  EXPECT_FALSE(contains(class_to_html(results, Theme::dark), "<b>"));
}

TEST(ReportCli, KeepsTheTableOfPointsForManySweepsWithoutNames) {
  const Scratch scratch;
  Words command{"report", "--csv", scratch / "all.csv"};
  for (int k = 0; k < 10; ++k)
    write_file(command.emplace_back(scratch / fmt::format("{}.json", k)), sweep_to_json(handed_in("", 1 + k)));
  EXPECT_EQ(motes(command).status, 0);
  EXPECT_EQ(std::ranges::count(read_file(scratch / "all.csv"), '\n'), 31);
  EXPECT_EQ(motes(command + Words{"--class"}).status, 0);
  EXPECT_EQ(std::ranges::count(read_file(scratch / "all.csv"), '\n'), 11);
}

TEST(ReportCli, GivesAClassOnePageAndSkipsDamagedFiles) {
  const Scratch scratch;
  Words command{"report", "-o", scratch / "class.html", "--csv", scratch / "marks.csv"};
  const auto add = [&](const std::string& file, const std::string& text) {
    write_file(command.emplace_back(scratch / file), text);
  };
  for (int k = 0; k < 60; ++k)
    add(fmt::format("{}.json", k), sweep_to_json(handed_in(fmt::format("student {}", k), 1 + k)));
  add("cut.json", sweep_to_json(handed_in("cut", 1)).substr(0, 300));
  EXPECT_EQ(motes(command + Words{"--full"}).status, 0);
  EXPECT_EQ(std::ranges::count(read_file(scratch / "marks.csv"), '\n'), 181);

  add("bare.json", R"({"format": 1, "exercise": "energy"})");
  add("right.json", exercise_result("student 1", true));
  add("wrong.json", exercise_result("student 2", false));
  const Finished finished = motes(command);
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_TRUE(contains(finished.err, "cut.json"));
  const std::string page = read_file(scratch / "class.html");
  for (const char* part : {"62 results from 60 names", "cut.json", "bare.json", "3.00 ms, 3 of 60",
                           "failed: race", "10 ms to 20 ms", "motes exercise mark"})
    EXPECT_TRUE(contains(page, part));
  EXPECT_EQ(std::ranges::count(read_file(scratch / "marks.csv"), '\n'), 61);
  EXPECT_EQ(motes({"report", scratch / "cut.json", scratch / "bare.json", "-o", scratch / "no.html"}).status,
            2);
}

TEST(ReportCli, ReadsAFolderOfSweepsFromBrowsersAndKeepsThemApartFromNativeOnes) {
  const Scratch scratch;
  std::filesystem::create_directory(scratch / "class");
  const auto add = [&](const std::string& name, double ms, const std::string& browser) {
    SweepResult sweep = handed_in(name, ms);
    sweep.machine.gpu = "Radeon";
    sweep.machine.browser = browser;
    for (SweepPoint& point : sweep.points) point.of.execution.backend = Backend::webgpu;
    write_file(scratch / ("class/" + name + ".json"), sweep_to_json(sweep));
    return sweep;
  };
  const ClassResults results = class_of({add("native", 1, ""), add("ann", 2, "Chromium 140"),
                                         add("bo", 4, "Chromium 141"), add("cy", 9, "Chromium 141")});
  ASSERT_EQ(results.tasks.size(), 2U);
  for (const ClassTask& task : results.tasks) {
    const bool in_browser = task.title == "sweep tidal in a browser";
    EXPECT_EQ(task.find(in_browser ? "ann" : "native")->out_of, in_browser ? 3 : 1);
    EXPECT_EQ(task.find(in_browser ? "native" : "ann"), nullptr);
  }
  const Finished finished = motes({"report", scratch / "class", "-o", scratch / "class.html"});
  ASSERT_EQ(finished.status, 0) << finished.err;
  const std::string page = read_file(scratch / "class.html");
  const std::size_t table = page.find("Medians by GPU", page.rfind("in a browser, at"));
  ASSERT_NE(table, std::string::npos);
  for (const char* part : {"Radeon, in Chromium", ">3<", "4.00 ms"})
    EXPECT_TRUE(contains(page.substr(table, page.find("</table>", table) - table), part));
}

TEST(ReportCli, ExtractsASourceAndReplacesNoFile) {
  const Scratch scratch;
  write_file(scratch / "r.json", exercise_result("Ann", false));
  const Words command{"report", scratch / "r.json", "-o", scratch / "theirs.cpp"};
  EXPECT_EQ(motes(command).status, 0);
  EXPECT_EQ(read_file(scratch / "theirs.cpp"), "// motes exercise: energy\n#error never compiled\n");
  EXPECT_TRUE(contains(motes(command).err, "already exists"));
  EXPECT_TRUE(contains(motes({"report", scratch / "r.json", "-o", scratch / "theirs.cu"}).err, ".cpp"));
}

TEST(ReportCli, ExportsAChartWithItsLegend) {
  const Scratch scratch;
  const auto exported = [&](const std::string& json, const Words& options) {
    write_file(scratch / "in.json", json);
    const Finished finished = motes(Words{"report", scratch / "in.json", "-o", scratch / "out.svg"} + options);
    return finished.status == 0 ? read_file(scratch / "out.svg") : finished.err;
  };
  const std::string sweep = sweep_to_json(handed_in("A & B", 1));
  for (const char* part :
       {"xmlns=\"http://www.w3.org/2000/svg\"", "fill=\"#0b0f19\"", ">cpu</text>", "A &#38; B"})
    EXPECT_TRUE(contains(exported(sweep, {}), part));
  EXPECT_FALSE(contains(exported(sweep, {"--theme", "light"}), "#0b0f19"));
  EXPECT_TRUE(contains(exported(sweep, {"--chart", "roofline", "--recording"}), ">gpu roof</text>"));
  EXPECT_TRUE(contains(exported(sweep, {"--chart", "pie"}), "scaling"));
  EXPECT_TRUE(contains(exported(exercise_result("Ann", true), {"--chart", "ladder"}), ">yours</text>"));
  EXPECT_TRUE(contains(exported(exercise_result("Ann", false), {}), "nothing was timed"));
  const std::string lesson =
      dump(lesson_json(find_lesson("transfers"), {recorded_readings("transfers").value(), {}}));
  EXPECT_TRUE(contains(exported(lesson, {"--chart", "2"}), ">download</text>"));
}

TEST(SavedResults, OfALessonInFormat1StillOpen) {
  const auto saved = std::get<SavedLesson>(
      parse_saved_result("", bytes_of(embedded::fixtures(), "lesson-format-1.json")).contents);
  EXPECT_EQ(saved.lesson.name, "kernel-fusion");
  EXPECT_EQ(saved.result.here.machine, "AMD EPYC (2 threads)");
  ASSERT_EQ(saved.result.here.points.size(), 2U);
  EXPECT_EQ(saved.result.here.points[0].y, 69.03789299726486);
  EXPECT_EQ(saved.result.recorded.value().points.size(), 6U);
  EXPECT_EQ(sheets_of(saved).size(), 2U);
}

TEST(SavedResults, HaveAChartForEveryFigureOfEveryLesson) {
  for (const Lesson& lesson : all_lessons()) {
    const std::string json = dump(lesson_json(lesson, {recorded_readings(lesson.name).value(), {}}));
    const std::vector<ChartSheet> sheets =
        sheets_of(std::get<SavedLesson>(parse_saved_result("", json).contents));
    EXPECT_EQ(sheets.size(), lesson.figures.size()) << lesson.name;
    for (const ChartSheet& sheet : sheets) {
      const std::string svg = sheet_to_svg(sheet, Theme::light);
      EXPECT_TRUE(contains(svg, "M0 6H36")) << lesson.name << " has no legend";
      EXPECT_FALSE(contains(svg, "nan\"") || contains(svg, "inf\"")) << lesson.name;
    }
  }
}

}  // namespace
}  // namespace motes::test
