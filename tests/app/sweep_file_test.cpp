#include "app/lab/sweep_file.hpp"

#include <algorithm>

#include "app/lab/findings.hpp"
#include "app/lab/json.hpp"
#include "app/lab/report.hpp"
#include "embedded/fixtures.hpp"
#include "sim/base/error.hpp"
#include "sim/base/random.hpp"
#include "sim/io/delimited.hpp"
#include "sim/scenes/model_registry.hpp"
#include "tests/support/fixtures.hpp"

namespace motes::test {
namespace {

std::string format_1() {
  return std::string(bytes_of(embedded::fixtures(), "sweep-format-1.json"));
}

std::string refusal(const std::string& text) {
  return error_of<InputError>([&] { parse_sweep(text); });
}

// Findings are recomputed from the points, so their wording is free to change.
Json stored_part(const std::string& text) {
  Json json = Json::parse(text);
  json.erase("findings");
  return json;
}

TEST(SweepFiles, OfFormat1OpenWhole) {
  const SweepResult result = parse_sweep(format_1());
  EXPECT_FALSE(result.points.empty());
  EXPECT_EQ(Json::diff(stored_part(format_1()), stored_part(sweep_to_json(result))), Json::array());
  for (const Case& of : result.plan.cases) EXPECT_EQ(result.plan.config(of).scene->name(), result.plan.scene);
}

TEST(SweepFiles, NeedOnlyThePromisedKeys) {
  const SweepResult result = parse_sweep(R"({"format": 1, "machine": {"cpu": "X"}, "points": [
      {"model": "field", "backend": "gpu", "transfer": "pinned", "n": 100, "step_ms": {"median": 2}, "stages_ms": {"upload": {}}}]})");
  EXPECT_EQ(result.points.at(0).kernel().summary.median, 2);
  EXPECT_TRUE(contains(sweeps_to_html(std::array{LabelledSweep{result, LabelledSweep::Origin::file, "a.json"}}),
                       "gpu pinned"));
}

TEST(SweepFiles, ThatAreDamagedOrNewerAreRefusedWithTheCause) {
  const auto with = [](const char* pointer, const Json& value) {
    Json json = Json::parse(format_1());
    json[Json::json_pointer(pointer)] = value;
    return refusal(json.dump());
  };
  EXPECT_TRUE(contains(with("/format", 2), "a newer Motes wrote it"));
  EXPECT_TRUE(contains(with("/points/1/n", -5), "points[1].n should be a number"));
  EXPECT_TRUE(contains(with("/points/0/backend", "tpu"), "points[0].backend should be one of"));
  EXPECT_TRUE(contains(with("/points/0/step_ms/median", "fast"), "points[0].step_ms.median"));
  EXPECT_TRUE(contains(with("/points", nullptr), "not a sweep"));
  EXPECT_TRUE(contains(refusal(format_1().substr(0, 900)), "damaged, or not JSON"));
  EXPECT_TRUE(contains(refusal(""), "damaged, or not JSON"));
  EXPECT_TRUE(contains(refusal("[1]"), "not a sweep"));
  EXPECT_TRUE(contains(refusal(std::string(100'000, '[')), "nests too deeply"));
}

TEST(SweepFiles, WithAnyValueReplacedAreRefusedOrReported) {
  const Json whole = Json::parse(format_1());
  const Json flat = whole.flatten();
  std::vector<std::string> pointers;
  for (const auto& [pointer, value] : flat.items()) {
    if (pointer.find("/samples/") == std::string::npos) pointers.push_back(pointer);
  }
  const std::array<Json, 6> values{nullptr, 0, -1, 1e25, "text", Json::array({1})};
  Random random(11, 0, 0);
  for (std::size_t trial = 0; trial < 300; ++trial) {
    Json json = whole;
    const std::string& pointer =
        pointers[static_cast<std::size_t>(random.uniform<double>() * static_cast<double>(pointers.size()))];
    json[Json::json_pointer(pointer)] = values.at(trial % values.size());
    if (!refusal(json.dump()).empty()) continue;
    const std::string page = sweeps_to_html(
        std::array{LabelledSweep{parse_sweep(json.dump()), LabelledSweep::Origin::file, "a.json"}});
    EXPECT_EQ(page.find("nan"), std::string::npos) << pointer;
  }
}

TEST(Reports, KeepUsersTextAsText) {
  LabelledSweep sweep{parse_sweep(format_1()), LabelledSweep::Origin::file, "=cmd(), \"x\".json"};
  sweep.result.machine.cpu = "<script>alert(1)</script>";
  sweep.result.points.front().of.varied = "\"><img src=x>";
  const std::string page = sweeps_to_html({&sweep, 1});
  EXPECT_EQ(page.find("<script"), std::string::npos);
  EXPECT_EQ(page.find("<img"), std::string::npos);
  EXPECT_EQ(page.find("http"), std::string::npos);

  const std::string table = sweeps_to_csv({&sweep, 1});
  EXPECT_TRUE(contains(table, "\n\"'=cmd(), \"\"x\"\".json\","));
  std::vector<std::string_view> cells;
  std::vector<std::size_t> widths;
  Input input = Input::of_bytes(table);
  for (RowReader rows(input); rows.next(); widths.push_back(cells.size())) split_cells(rows.row(), ',', cells);
  EXPECT_EQ(std::ranges::count(widths, widths.front()), sweep.result.points.size() + 1);
}

TEST(Reports, CompareNothingAcrossMachines) {
  std::array sweeps{LabelledSweep{parse_sweep(format_1()), LabelledSweep::Origin::file, "cpu.json"},
                    LabelledSweep{parse_sweep(format_1()), LabelledSweep::Origin::file, "gpu.json"}};
  EXPECT_TRUE(contains(sweeps_to_html(sweeps), "kernel alone"));
  std::erase_if(sweeps[0].result.points,
                [](const SweepPoint& point) { return point.of.execution.backend != Backend::cpu; });
  std::erase_if(sweeps[1].result.points, [](const SweepPoint& point) { return !point.of.execution.on_gpu(); });
  const std::string page = sweeps_to_html(sweeps);
  EXPECT_TRUE(contains(page, "from gpu.json"));
  for (const char* claim : {"crossover", " beats ", "times faster", "times slower"})
    EXPECT_EQ(page.find(claim), std::string::npos) << claim;
}

TEST(SweepFiles, KeepTheLoadAndTheOutputNames) {
  SweepResult result = parse_sweep(format_1());
  result.busy = {"busy", "the machine was busy"};
  result.ceilings_busy = result.points.front().busy = true;
  result.points.front().replaced_ms = 7;
  result.outputs = {"a.csv", "b/a.html", true};
  const SweepResult read = parse_sweep(sweep_to_json(result));
  EXPECT_EQ(read.busy, result.busy);
  EXPECT_EQ(read.outputs, result.outputs);
  EXPECT_TRUE(read.ceilings_busy && read.points.front().busy && !read.points.back().busy);
  EXPECT_EQ(read.points.front().replaced_ms, 7);

  const std::string page =
      sweeps_to_html(std::array{LabelledSweep{read, LabelledSweep::Origin::file, "a.json"}});
  EXPECT_LT(page.find("The machine was busy."), page.find("<h2"));
}

TEST(Recordings, KeepTheFindingsThatTheySupport) {
  for (const LabelledSweep& recording : shipped_recordings()) {
    const std::vector<Finding> all = find_all(recording.result);
    const auto count = [&](std::string_view kind) { return std::ranges::count(all, kind, &Finding::kind); };
    EXPECT_EQ(count("noise"), 0) << recording.file;
    EXPECT_EQ(count("speed-up"), 5) << recording.file;
    const std::string& model = recording.result.plan.model;
    EXPECT_EQ(count("crossover"), 4) << recording.file;
    EXPECT_EQ(count("60-fps"), 6) << recording.file;
    // In these three, one of the CPU's curves follows no single power law.
    EXPECT_EQ(count("exponent"), model == "field" || model == "fmm" || model == "fluid" ? 2 : 3)
        << recording.file;
  }
}

TEST(Recordings, AreFinishedSweepsThatSayWhereTheyWereMade) {
  const std::vector<LabelledSweep> recordings = shipped_recordings();
  for (const ScenePointer& scene : builtin_scenes()) {
    const std::string& model = scene->model().name;
    const auto is_of_model = [&](const LabelledSweep& sweep) { return sweep.result.plan.model == model; };
    EXPECT_EQ(std::ranges::count_if(recordings, is_of_model), 1) << model;
  }
  for (const LabelledSweep& recording : recordings) {
    EXPECT_TRUE(recording.result.complete);
    EXPECT_TRUE(recording.title().starts_with("Recorded on NVIDIA H100"));
  }
}

}  // namespace
}  // namespace motes::test
