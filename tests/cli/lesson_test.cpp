#include <algorithm>

#include "app/classroom/course.hpp"
#include "tests/support/window_driver.hpp"

namespace motes::test {
namespace {

Capabilities without_gpu() {
  return {Machine::detect({.gpus = false}), {}, {}, false, Limitation{}};
}

std::string all_said(const Lesson& lesson, const Readings& readings) {
  std::string text;
  for (const std::string& sentence : lesson.explain(readings)) text += sentence + " ";
  return text;
}

std::string all_code(const Lesson& lesson, std::string_view api) {
  std::string text;
  for (const Excerpt& excerpt : excerpts_of(lesson, api)) text += excerpt.code;
  return text;
}

TEST(Lessons, AllHaveARecordingThatTheyExplainAndCodeToShow) {
  for (const Lesson& lesson : all_lessons()) {
    const Readings recorded = recorded_readings(lesson.name).value();
    // A lesson without a GPU part needs only the H100's host.
    EXPECT_TRUE(
        contains(recorded.machine, std::ranges::any_of(recorded.points, &Reading::on_gpu) ? "H100" : "Xeon"));
    EXPECT_GE(lesson.explain(recorded).size(), 2U) << lesson.name;
    EXPECT_FALSE(contains(all_said(lesson, recorded), "No conclusion")) << lesson.name;
    for (int figure = 0; figure < std::ssize(lesson.figures); ++figure)
      EXPECT_FALSE(panels_of({recorded, {}}, figure).empty()) << lesson.name;
    ASSERT_FALSE(excerpts_of(lesson, recorded.api).empty()) << lesson.name;
    for (const std::string_view api : {cuda_api, webgpu_api}) {
      for (const Excerpt& excerpt : excerpts_of(lesson, api)) {
        EXPECT_LT(excerpt.figure, std::ssize(lesson.figures));
        EXPECT_LE(std::ranges::count(excerpt.code, '\n'), 16) << lesson.name;
      }
    }
  }
}

TEST(Lessons, ShowOnlyTheCodeOfTheApiThatRan) {
  for (const auto& [name, in_cuda, in_webgpu] :
       {std::tuple{"async-launch", "cudaDeviceSynchronize", "queue.submit"},
        {"transfers", "__global__", "@compute"},
        {"small-n", "<<<", "queue.dispatch"}}) {
    const std::string cuda = all_code(find_lesson(name), cuda_api);
    const std::string webgpu = all_code(find_lesson(name), webgpu_api);
    EXPECT_TRUE(contains(cuda, in_cuda) && contains(webgpu, in_webgpu)) << name;
    EXPECT_FALSE(contains(cuda, in_webgpu) || contains(webgpu, in_cuda)) << name;
  }
}

Machine machine_with(const std::string& in_cuda, const std::string& in_webgpu) {
  Machine machine{"a CPU", 1, "", {{.backend = Backend::gpu}, {.backend = Backend::webgpu}}};
  if (!in_cuda.empty()) machine.gpu_lists[0].devices = {{.name = in_cuda}};
  if (!in_webgpu.empty()) machine.gpu_lists[1].devices = {{.name = in_webgpu}};
  if (in_cuda.empty()) std::ranges::reverse(machine.gpu_lists);
  return machine;
}

TEST(Lessons, RunOnTheBestApiThatTheyHave) {
  const auto chosen = [](const char* lesson, const Machine& machine, Backend preferred = Backend::cpu) {
    return name_of(backend_for(find_lesson(lesson), machine, preferred));
  };
  const Machine both = machine_with("A", "A");
  for (const char* name : {"async-launch", "warm-up", "transfers", "small-n", "fair-baseline", "algorithm"}) {
    EXPECT_EQ(chosen(name, machine_with("", "A")), "webgpu");
    EXPECT_EQ(chosen(name, machine_with("", "")), "cpu");
    EXPECT_EQ(chosen(name, both), "gpu");
    EXPECT_EQ(chosen(name, both, Backend::webgpu), "webgpu");
  }
  EXPECT_EQ(chosen("divergence", machine_with("", "A")), "cpu");
  EXPECT_EQ(chosen("divergence", both, Backend::webgpu), "gpu");
  EXPECT_EQ(chosen("portability", both), "gpu");
  for (const Machine& machine : {machine_with("A", "B"), machine_with("A", ""), machine_with("", "A")})
    EXPECT_EQ(chosen("portability", machine), "cpu");
}

TEST(Lessons, ExplainTheCostOfPortabilityFromItsResults) {
  const Lesson lesson = find_lesson("portability");
  const auto with_shares = [&](double percent) {
    Readings readings = recorded_readings(lesson.name).value();
    for (Reading& point : readings.points) {
      if (point.figure == 0) point.y = percent;
    }
    return readings;
  };
  EXPECT_EQ(lesson.answer(with_shares(95)), 0U);
  EXPECT_EQ(lesson.answer(with_shares(50)), 1U);
  EXPECT_EQ(lesson.answer(with_shares(5)), 2U);
  EXPECT_TRUE(contains(all_said(lesson, with_shares(50)), "it had 50%"));
}

TEST(Lessons, ExplainUnusualNumbersAsTheyAre) {
  const Lesson lesson = find_lesson("async-launch");
  Readings blocking = recorded_readings(lesson.name).value();
  EXPECT_TRUE(contains(all_said(lesson, blocking), "only queues"));
  for (Reading& point : blocking.points) point.y = point.figure == 0 ? point.x / 1000 : point.y;
  EXPECT_TRUE(contains(all_said(lesson, blocking), "CUDA_LAUNCH_BLOCKING"));
}

TEST(Lessons, SayWhenTheirMeasurementGoesAgainstThem) {
  for (const auto& [name, series, factor, remark] :
       {std::tuple{"kernel-fusion", "CPU, fused", 7.0, "not what limited it"},
        {"memory-layout", "CPU, at random", 1000.0, "not what limited it"},
        {"load-balance", "rows on demand", 3.0, "may share one core"},
        {"clocks", "steady_clock", 100.0, "waited for a core"}}) {
    const Lesson lesson = find_lesson(name);
    Readings readings = recorded_readings(name).value();
    EXPECT_FALSE(contains(all_said(lesson, readings), remark));
    std::ranges::find(readings.points, std::string(series), &Reading::series)->y *= factor;
    EXPECT_TRUE(contains(all_said(lesson, readings), remark));
  }
}

TEST(Lessons, WithholdConclusionsFromNoiseAndFromABusyMachine) {
  for (const Lesson& lesson : all_lessons()) {
    if (lesson.name == "accuracy") continue;  // it times nothing
    Readings noisy = recorded_readings(lesson.name).value();
    Readings busy = noisy;
    for (Reading& point : noisy.points) point.uncertainty = 0.6;
    busy.warnings = {{"busy", "the machine was busy"}};
    EXPECT_TRUE(contains(all_said(lesson, noisy), "No conclusion")) << lesson.name;
    EXPECT_TRUE(contains(all_said(lesson, busy), ": the machine was busy.")) << lesson.name;
    for (const char* claim : {"times faster", "times slower", "times as long", "overtook"})
      EXPECT_FALSE(contains(all_said(lesson, noisy) + all_said(lesson, busy), claim)) << lesson.name;
    EXPECT_EQ(lesson_json(lesson, {busy, {}})["warnings"][0]["kind"], "busy");
  }
}

TEST(Lessons, CallNoWinnerWithinTheNoise) {
  const Lesson lesson = find_lesson("block-size");
  Readings readings = recorded_readings(lesson.name).value();
  EXPECT_TRUE(contains(all_said(lesson, readings), "2 lanes of each warp were idle"));
  for (Reading& point : readings.points) point.uncertainty = 0.1;
  EXPECT_TRUE(contains(all_said(lesson, readings),
                       "Blocks of 30 were not measurably faster or slower than blocks of 32."));
  EXPECT_TRUE(contains(all_said(lesson, readings), "31 of each warp's 32 lanes"));
}

TEST(Lessons, KeepARecordingApartFromThisMachine) {
  const Lesson lesson = find_lesson("dead-loop");
  const LessonResult result = run_lesson(lesson, without_gpu(), Backend::cpu, "", [] { return true; });
  const std::vector<FigurePanel> panels = panels_of(result, 0);
  ASSERT_EQ(panels.size(), 2U);
  for (const FigurePanel& panel : panels) {
    EXPECT_EQ(panel.heading.starts_with("Recorded on"), panel.recorded);
    for (const ShownSeries& series : panel.series) {
      const bool measured_here = std::ranges::count(result.here.points, series.points.front()) == 1;
      EXPECT_NE(panel.recorded, measured_here);
      EXPECT_NE(series.label.ends_with("(recorded)"), measured_here);
      EXPECT_EQ(series.wrong, static_cast<bool>(contains(series.label, "redundant")));
    }
  }
  const std::vector<Explanation> parts = explanations_of(lesson, result);
  ASSERT_EQ(parts.size(), 2U);
  EXPECT_FALSE(contains(all_said(lesson, result.here), "GPU"));
  EXPECT_TRUE(contains(parts[1].heading, "Recorded on NVIDIA H100"));
  EXPECT_EQ(parts[1].sentences, lesson.explain(recorded_readings(lesson.name).value()));
}

TEST(Lessons, MarkOnlyTheAnswerThatTheMeasurementSupports) {
  std::string letters;
  for (const Lesson& lesson : all_lessons()) {
    Readings readings = recorded_readings(lesson.name).value();
    letters += static_cast<char>('A' + lesson.answer(readings).value_or(25));
    // These three are settled by counting, and not by timing.
    if (lesson.name == "accuracy" || lesson.name == "inside-a-kernel" || lesson.name == "races") continue;
    Readings busy = readings;
    busy.warnings = {{"busy", "the machine was busy"}};
    for (Reading& point : readings.points) point.uncertainty = 0.6;
    EXPECT_FALSE(lesson.answer(readings) || lesson.answer(busy)) << lesson.name;
  }
  EXPECT_EQ(letters, "CCCCCDBBCBBCCACBDBCC");

  const Lesson lesson = find_lesson("dead-loop");
  Readings kept = recorded_readings(lesson.name).value();
  for (Reading& point : kept.points) point.y = point.x;
  EXPECT_EQ(describe_answer(lesson, {kept, {}}), "The answer on this machine is A: 100 times.");
  EXPECT_TRUE(right_answer(find_lesson("divergence"), {{}, recorded_readings("divergence")}).value().recorded);
}

TEST(Lessons, OnThreadsShowProgressAndSayWhyOneCoreIsNotEnough) {
  Capabilities one_core = without_gpu();
  one_core.machine.threads = 1;
  for (const char* name : {"races", "false-sharing", "load-balance"}) {
    const Lesson lesson = find_lesson(name);
    std::vector<double> fractions;
    const LessonResult result = run_lesson(
        lesson, one_core, Backend::cpu, "", [] { return true; }, call_directly,
        [&](const LessonProgress& now) { fractions.push_back(now.fraction); });
    EXPECT_TRUE(contains(all_said(lesson, result.here), "offers one core"));
    EXPECT_FALSE(right_answer(lesson, result)) << name;
    ASSERT_GE(fractions.size(), 2U);
    EXPECT_TRUE(std::ranges::is_sorted(fractions) && fractions.back() > 0.5 && fractions.back() < 1) << name;
  }
}

TEST(Lessons, CanBeCancelledAndRefuseWrongAnswers) {
  EXPECT_THROW(run_lesson(find_lesson("algorithm"), without_gpu(), Backend::cpu, "", [] { return false; }),
               LessonCancelled);
  EXPECT_TRUE(contains(error_of<std::runtime_error>([] { require_correct(close_to(NAN, 1), "the kernel"); }),
                       "wrong answer"));
}

// With a GPU this runs their GPU parts too.
TEST(LessonCli, RunsEveryLesson) {
  const Json listed = motes({"lesson", "--json"}).json();
  EXPECT_EQ(listed.size(), 20U);
  for (const Json& lesson : listed) {
    const Json result = motes({"lesson", lesson["name"], "--json"}).json();
    const Json& shown = result["recorded"].is_null() ? result["measured"] : result["recorded"];
    EXPECT_FALSE(shown["points"].empty() || shown["explanation"].empty()) << lesson["name"];
  }
  const Finished text = motes({"lesson", "transfers", "--backend", "cpu"});
  for (const char* part : {"(recorded)", "the kernel alone", "uuu", "__global__", "Recorded on"})
    EXPECT_TRUE(contains(text.out, part));
  EXPECT_TRUE(contains(motes({"lesson", "clock"}).err, "async-launch, clocks"));
}

class LessonOnWebgpu : public testing::TestWithParam<std::string> {};

// Each lesson checks its own kernels' results.
TEST_P(LessonOnWebgpu, RunsLiveAndSaysOnlyWhatIsTrueOfIt) {
  SKIP_WITHOUT_WEBGPU();
  const std::string& name = GetParam();
  const Json result = motes({"lesson", name, "--backend", "webgpu", "--json"}).json();
  const Json& measured = result["measured"];
  EXPECT_TRUE(result["recorded"].is_null());
  EXPECT_EQ(measured["api"], "WebGPU");
  EXPECT_TRUE(contains(measured["machine"], "WebGPU"));
  // A busy machine would have withheld the sentences.
  Readings readings = lesson_result_from(result).here;
  readings.warnings.clear();
  for (Reading& point : readings.points) point.uncertainty = 0;
  std::string said = all_said(find_lesson(name), readings);
  for (const Reading& point : readings.points) said += point.series + " ";
  for (const char* word : {"CUDA", "Pinned memory", "pinned copies", "context", "resident"})
    EXPECT_FALSE(contains(said, word)) << said;
  if (!readings.software) return;
  for (std::size_t at = said.find("GPU"); at != std::string::npos; at = said.find("GPU", at + 1))
    EXPECT_TRUE(said.substr(0, at).ends_with("Web") || said.substr(at).starts_with("GPU threads")) << said;
  EXPECT_TRUE(std::ranges::none_of(readings.points, &Reading::on_gpu));
  EXPECT_TRUE(contains(warnings_of(readings).at(0), "not a GPU"));
  EXPECT_TRUE(measured["answer"].is_null());
}

INSTANTIATE_TEST_SUITE_P(, LessonOnWebgpu,
                         testing::Values("async-launch", "warm-up", "transfers", "small-n", "fair-baseline",
                                         "algorithm"));

TEST(LessonCli, SaysWhenWebgpuHasNoTimestamps) {
  SKIP_WITHOUT_WEBGPU();
  const Finished text =
      motes({"lesson", "async-launch", "--backend", "webgpu"}, {"MOTES_WEBGPU_LIMITS=guaranteed"});
  EXPECT_TRUE(contains(text.out, "has no timestamp queries"));
  EXPECT_FALSE(contains(text.out, "  timestamp queries\n") || contains(text.out, "<<<"));
}

TEST(LessonCli, TakesNoSoftwareAdapterUnlessItIsNamed) {
  const Json result = motes({"lesson", "async-launch", "--disable", "cuda", "--json"}).json();
  EXPECT_EQ(result["measured"]["software"], false);
  EXPECT_NE(result["measured"]["points"].empty(), result["recorded"].is_null());
}

using LessonWindow = WindowTest;

TEST_F(LessonWindow, IsSteppedWithAClickerWhileTheSceneWaits) {
  open({"-n", "1k", "--lesson", "clocks"});
  const Json start = after_frames(3);
  for (const int slide : {1, 2, 3, 4}) {
    key("Next");
    until("slide", slide);
  }
  key("Next");
  EXPECT_EQ(until("lesson", "warm-up")["time"], start["time"]);
  key("Prior");
  until("lesson", "clocks");
  key("Escape");
  until([&](const Json& now) { return now["lesson"] != "clocks" && now["time"] > start["time"]; });
}

}  // namespace
}  // namespace motes::test
