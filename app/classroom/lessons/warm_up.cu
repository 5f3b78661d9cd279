#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "app/classroom/lessons/catalogue.hpp"
#include "app/classroom/lessons/support.hpp"
#include "sim/base/text.hpp"

namespace motes::lessons {
namespace {
namespace warm_up {

std::array<const char*, 4> stages_of(const Readings& got) {
  return {
      got.api == cuda_api ? "creating the context" : "opening the device",
      "allocating", "the first launch", "a later launch"};
}

// This process has already started the API, so a fresh one is measured.
void in_child(Backend backend, int index) {
  constexpr int count = 1 << 20;
  constexpr int launches = 101;
  const AddOne add_one = add_one_on(backend);
  std::shared_ptr<Device> device;
  std::unique_ptr<Queue> queue;
  Buffer x;
  std::array<double, 3 + launches> ms{};
  // [0] In a fresh process
  ms[0] = wall_ms([&] {
    device = backend->open(index);
    queue = device->make_queue();
  });
  ms[1] = wall_ms([&] { x = Buffer(device->memory(), 4UL * count); });
  x.clear();
  for (std::size_t k = 2; k < ms.size(); ++k) {
    ms[k] = wall_ms([&] {
      add_one(*queue, x, 1);
      queue->wait();
    });
  }
  // [end]
  std::vector<float> result(count);
  x.read(result);
  require_correct(all_are(result, 1 + launches), "the kernel");
  std::sort(ms.begin() + 3, ms.end());
  std::printf("%.9g\n%.9g\n%.9g\n%.9g\n", ms[0], ms[1], ms[2],
              ms[3 + launches / 2]);
}

void on_gpu(Bench& bench) {
  const auto stages = stages_of(bench.readings);
  std::array<std::vector<double>, 4> ms;
  for (int process = 0; process < 5; ++process) {
    bench.check_cancelled();
    const std::vector<std::string> lines = bench.services.run_child();
    for (std::size_t k = 0; k < stages.size(); ++k)
      ms.at(k).push_back(parse_number(lines.at(k)).value());
  }
  for (std::size_t k = 0; k < stages.size(); ++k)
    bench.add(0, stages.at(k), Estimate::median_of(ms.at(k)));
}

void on_cpu(Bench& bench) {
  constexpr std::size_t count = std::size_t{1} << 24U;
  Buffer array;
  // [1] The CPU warms up too
  const auto fill = [&] { std::fill_n(array.data<float>(), count, 1.0F); };
  const Estimate first = bench.median_ms([&] {
    array = Buffer(host_space(), count * sizeof(float));
    return wall_ms(fill);
  });
  const Estimate later = bench.median_ms([&] { return wall_ms(fill); });
  // [end]
  require_correct(array.data<float>()[count - 1] == 1, "filling");
  bench.add(1, "the first pass", first);
  bench.add(1, "a later pass", later);
}

Sentences explain(const Readings& got) {
  const auto stages = stages_of(got);
  const bool in_cuda = got.api == cuda_api;
  Sentences said;
  if (got.has(stages[0])) {
    const Estimate later = got.last(stages[3]);
    const Estimate start_up =
        got.last(stages[0]) + got.last(stages[1]) + got.last(stages[2]);
    const Estimate first_launch = got.last(stages[2]) / later;
    said.push_back(got.conclude(
        "the start-up time", {start_up, later},
        fmt::format("The first result took {}, which is {} the {} of a "
                    "later launch. {} took {} of that.",
                    format_ms(start_up.value), times(start_up / later),
                    format_ms(later.value),
                    in_cuda ? "Creating the context"
                            : "Finding, opening and testing the device",
                    format_ms(got.last(stages[0]).value))));
    said.push_back(got.conclude(
        "the first launch", {first_launch},
        fmt::format("The first launch alone took {} as long as a later "
                    "one, because it {} the kernel.",
                    times(first_launch), in_cuda ? "loads" : "compiles"),
        first_launch.low() > 1));
  }
  const Estimate first_pass =
      got.last("a later pass") / got.last("the first pass");
  said.push_back(
      got.conclude("the first pass on the CPU", {first_pass},
                   fmt::format("On the CPU, the first pass over new memory "
                               "was {} than a later one.{}",
                               describe_speed_up(first_pass),
                               first_pass.high() < 1
                                   ? " The operating system maps each page "
                                     "only when it is first touched."
                                   : "")));
  said.emplace_back(
      "Report start-up costs separately, and time the work after a "
      "warm-up.");
  return said;
}

Answer answer(const Readings& got) {
  const auto stages = stages_of(got);
  if (!got.has(stages[0])) return {};
  const Estimate start_up =
      got.last(stages[0]) + got.last(stages[1]) + got.last(stages[2]);
  return got.band_of(got.last(stages[3]) / start_up,
                     {{0.5}, {0.03, 0.3}, {0, 1e-3}});
}

}  // namespace warm_up
}  // namespace

Lesson warm_up_lesson() {
  using namespace warm_up;
  return {.name = "warm-up",
          .question =
              "A program starts and runs one short kernel. How much of its "
              "time is the kernel?",
          .predictions = {"Most", "A tenth", "Under a thousandth"},
          .figures = {{Figure::Kind::bars, "The start-up of a program"},
                      {Figure::Kind::bars, "Filling 64 MiB"}},
          .explain = explain,
          .answer = answer,
          .on_cpu = on_cpu,
          .on_gpu = on_gpu,
          .in_child = in_child,
          .needs = Lesson::Needs::any_api};
}

}  // namespace motes::lessons
