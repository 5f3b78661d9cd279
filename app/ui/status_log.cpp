#include "app/ui/status_log.hpp"

#include "app/lab/json.hpp"
#include "sim/base/platform.hpp"

namespace motes::ui {

StatusLog::StatusLog() {
  if (const auto path = platform::environment("MOTES_STATUS_LOG")) {
    file_.exceptions(std::ios::failbit | std::ios::badbit);
    file_.open(*path);
  }
}

void StatusLog::write(FrameLoop& loop, Overlay& overlay) {
  if (!file_.is_open()) return;
  const SimulationConfig& config = loop.running();
  const Metrics& metrics = loop.profiler().metrics();
  const glm::mat4 view = loop.viewer().camera.view_projection(1);
  const auto& notice = loop.notice();
  Json json{{"frame", ++frame_},
            {"clock_ms", now_ms()},
            {"scene", config.scene->name()},
            {"model", config.model().name},
            {"force_error", loop.accuracy() ? loop.accuracy()->forces.p99 : -1},
            {"backend", name_of(config.execution.backend)},
            {"transfer", name_of(config.execution.transfer)},
            {"wanted", loop.wanted().count},
            {"shown", loop.displayed().count},
            {"time", loop.displayed().time},
            {"paused", loop.paused()},
            {"stepping", loop.progress().has_value()},
            {"overlay", overlay.visible()},
            {"keys", overlay.showing_keys()},
            {"notice", notice ? notice->text : ""},
            {"fps", metrics.fps.value_or(0)},
            {"view", {view[0].x, view[3].x, view[3].w}},
            {"curves", Json::object()}};
  Laboratory& laboratory = overlay.laboratory();
  const std::optional<LabelledSweep>& own = laboratory.own();
  json.update({{"sweep_panel", overlay.showing_sweep()},
               {"measuring", laboratory.busy()},
               {"ceilings", laboratory.ceilings().has_value()},
               {"swept", own ? own->result.points.size() : 0},
               {"sweep_complete", own && own->result.complete},
               {"others", laboratory.others(config.scene->name()).size()}});
  const auto& followed = loop.viewer().followed();
  const Show& show = overlay.show();
  json.update({{"paint", name_of(loop.displayed().colouring)},
               {"followed", followed ? followed->id : -1},
               {"hand", loop.viewer().mouse_force.action != MouseForce::Action::none},
               {"files", overlay.showing_files()},
               {"asking_columns", show.documents.question.has_value()},
               {"dt", config.parameters["dt"]},
               {"gallery", overlay.showing_gallery()},
               {"lesson", show.lecture.is_open() ? show.lecture.lesson().name : ""},
               {"slide", show.lecture.slide()},
               {"tour", show.tour.running()},
               {"holding", show.holder.on()},
               {"recording", show.recording.active()},
               {"ui_scale", show.settings.ui_scale},
               {"size", {loop.surface().size().width, loop.surface().size().height}}});
  for (const Stage stage : all_stages) json["frame_ms"][name_of(stage)] = metrics.frame.stages[stage];
  for (const Curve& curve : loop.curves().comparable_to(config))
    json["curves"][label_of(curve.execution)] = curve.points.size();
  for (const auto& [name, box] : overlay.widget_bounds())
    json["landmarks"][name] = {box.x, box.y, box.z, box.w};
  file_ << dump(json, -1) << std::flush;
}

}  // namespace motes::ui
