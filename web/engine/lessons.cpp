// The desktop's lessons whose GPU part runs on WebGPU.
#include "app/classroom/course.hpp"
#include "app/classroom/lessons/catalogue.hpp"
#include "web/engine/activity.hpp"

namespace motes {

std::vector<Lesson> all_lessons() {
  using namespace lessons;
  return {async_launch_lesson(),  warm_up_lesson(), transfers_lesson(),
          fair_baseline_lesson(), small_n_lesson(), algorithm_lesson()};
}

std::string run_lesson_child(const std::string& /*program*/, std::string_view lesson, Backend /*backend*/,
                             int /*device*/) {
  const auto [finished, printed] =
      web::await(web::host().call<web::val>("runLessonChild", std::string(lesson)));
  if (!finished)
    throw std::runtime_error("the lesson's second worker failed: " + printed["message"].as<std::string>());
  return printed.as<std::string>();
}

namespace web {
namespace {

Json describe_figure(const Lesson& lesson, const LessonResult& result, int index) {
  const Figure& figure = lesson.figures.at(static_cast<std::size_t>(index));
  Json json{{"title", figure.title}, {"panels", Json::array()}, {"excerpts", Json::array()}};
  for (const FigurePanel& panel : panels_of(result, index)) {
    const std::string chart =
        figure.kind == Figure::Kind::lines
            ? chart_to_html(chart_of(figure, panel.series), figure.title, Theme::dark, panel_chart_size)
            : bars_to_html(bars_of(figure, panel.series), figure.title, Theme::dark);
    json["panels"].push_back({{"heading", panel.heading}, {"recorded", panel.recorded}, {"chart", chart}});
  }
  for (const Excerpt& excerpt : excerpts_of(lesson, result.api())) {
    if (excerpt.figure == index) json["excerpts"].push_back({{"title", excerpt.title}, {"code", excerpt.code}});
  }
  return json;
}

class LessonActivity final : public Activity {
 public:
  explicit LessonActivity(Lesson lesson) : lesson_(std::move(lesson)) {}

  bool advance(const ActivityContext& context) override {
    const Capabilities& capabilities = context.runner.capabilities();
    try {
      report(run_lesson(lesson_, capabilities, Backend::webgpu, "", context.keep_running, call_directly,
                        [](const LessonProgress& progress) {
                          post("progress", {{"fraction", progress.fraction}, {"text", progress.latest}});
                        }));
    } catch (const LessonCancelled&) {
      if (throttled_)
        throw std::runtime_error(
            "a browser slows a hidden page down, so run the lesson again and keep it in view");
    }
    return false;
  }

  bool on_throttled() override {
    throttled_ = true;
    return false;
  }

 private:
  void report(const LessonResult& result) const {
    const std::optional<RightAnswer> answer = right_answer(lesson_, result);
    Json message{{"name", lesson_.name},
                 {"warnings", warnings_of(result.here)},
                 {"answer", describe_answer(lesson_, result)},
                 {"right", answer ? Json(answer->index) : Json()},
                 {"figures", Json::array()},
                 {"explanations", Json::array()},
                 {"file", dump(lesson_json(lesson_, result))}};
    for (int index = 0; index < std::ssize(lesson_.figures); ++index) {
      const Json figure = describe_figure(lesson_, result, index);
      if (!figure["panels"].empty()) message["figures"].push_back(figure);
    }
    for (const Explanation& explanation : explanations_of(lesson_, result))
      message["explanations"].push_back(
          {{"heading", explanation.heading}, {"sentences", explanation.sentences}});
    post("lesson", message);
  }

  Lesson lesson_;
  bool throttled_ = false;
};

}  // namespace

std::unique_ptr<Activity> make_lesson(const Json& command) {
  return std::make_unique<LessonActivity>(find_lesson(command.at("name").get<std::string>()));
}

Json describe_lessons() {
  Json all = Json::array();
  for (const Lesson& lesson : all_lessons())
    all.push_back({{"name", lesson.name}, {"question", lesson.question}, {"predictions", lesson.predictions}});
  return all;
}

}  // namespace web
}  // namespace motes
