#include "app/application/documents.hpp"

#include <fmt/format.h>

#include "sim/base/text.hpp"
#include "sim/scenes/save.hpp"
#include "sim/scenes/scene_toml.hpp"

namespace motes {

Documents::Stamp Documents::stamp_of(const std::filesystem::path& path) {
  std::error_code absent;
  return {std::filesystem::last_write_time(path, absent), std::filesystem::file_size(path, absent)};
}

void Documents::adopt(Document document) {
  stamp_ = stamp_of(document.path);
  current_ = std::move(document);
}

void Documents::open(const std::filesystem::path& path, const OpenOptions& options) {
  if (std::error_code absent; std::filesystem::is_other(path, absent)) {
    loop_->post(quote(path.string()) + " is not an ordinary file.");  // reading it might never end
    return;
  }
  cancel();
  coming_ = {path, options};
  question.reset();
  coming_stamp_ = stamp_of(coming_.path);
  reloading_ = false;
  share_ = 0;
  cancelled_ = false;
  OpenOptions watched = coming_.options;
  watched.progress = [this](double share) {
    share_ = share;
    if (cancelled_) throw std::runtime_error("cancelled");
  };
  opening_ =
      std::async(std::launch::async, [file = coming_.path, watched] { return open_file(file, watched); });
}

void Documents::cancel() {
  cancelled_ = true;
  opening_ = {};  // waits for the reader to notice
}

void Documents::choose_units(const UnitSystem& system) {
  if (running() == nullptr) return;
  open(current_->path, {.columns = current_->options.columns,
                        .model = loop_->wanted().scene->physics.model,
                        .settings = {fmt::format("G={}", system.gravitational_constant)}});
}

std::optional<double> Documents::progress() const {
  return opening_.valid() ? std::optional<double>(share_) : std::nullopt;
}

const Documents::Document* Documents::running() const {
  return current_ && current_->opened.scene->original() == loop_->wanted().scene->original() ? &*current_
                                                                                             : nullptr;
}

void Documents::update(double now_ms) {
  if (opening_.valid()) {
    if (opening_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) finish_opening();
    return;
  }
  if (running() == nullptr || current_->opened.format != FileFormat::scene || now_ms - watched_ms_ < 250)
    return;
  watched_ms_ = now_ms;
  // Editors remove or empty a file as they save it.
  const Stamp stamp = stamp_of(current_->path);
  if (stamp == stamp_ || stamp.second == 0 || stamp.second == static_cast<std::uintmax_t>(-1)) return;
  stamp_ = stamp;
  open(current_->path);
  reloading_ = true;
}

void Documents::finish_opening() {
  try {
    coming_.opened = opening_.get();
    if (!reloading_ || running() != nullptr) start_running();
    coming_ = {};
  } catch (const AmbiguousColumns& error) {
    question = {coming_.path, error.first_rows, coming_.options};
  } catch (const std::bad_alloc&) {
    loop_->post("There is not enough memory to open " + quote(coming_.path.string()) + ".");
  } catch (const std::exception& error) {
    if (reloading_) problem_ = error.what();
    loop_->post(error.what() + std::string(reloading_ ? ". The scene goes on as it was." : "."));
  }
}

void Documents::start_running() {
  const SimulationConfig before = loop_->wanted();
  const ScenePointer& scene = coming_.opened.scene;
  const bool keeps_count =
      reloading_ && scene->physics.model == before.scene->physics.model && !before.scene->has_fixed_count();
  loop_->request(make_config(
      scene,
      keeps_count ? before.count : default_count(loop_->capabilities(), scene->model(), before.execution),
      before.execution));
  loop_->restart();
  if (!reloading_) loop_->set_paused(false);
  std::string text = fmt::format("{} {}.", reloading_ ? "Reloaded" : "Opened", quote(scene->name()));
  for (const std::string& note : coming_.opened.notes) text += "\n" + note;
  loop_->post(text);
  current_ = coming_;
  stamp_ = coming_stamp_;
  problem_.clear();
}

void Documents::save(const std::filesystem::path& path) {
  const Viewpoint viewpoint = loop_->viewer().camera.viewpoint();
  const auto report = [path](const SimulationConfig& config, const std::function<void()>& write) {
    try {
      std::string text = "Saved " + quote(std::filesystem::absolute(path).string()) + ".";
      for (const std::string& caution : check_saving(path, config)) text += "\n" + caution;
      write();
      return text;
    } catch (const GpuError&) {
      throw;
    } catch (const std::exception& error) {
      return fmt::format("Not saved: {}.", error.what());
    }
  };
  if (save_format_of(path) != SaveFormat::scene) {
    loop_->run_between_steps([=](const Simulation& simulation, const SimulationConfig& config) {
      return report(config, [&] { motes::save(path, simulation, config, viewpoint); });
    });
    return;
  }
  const SimulationConfig config = loop_->wanted();
  loop_->post(report(config, [&] { write_file(path, scene_to_toml(config, viewpoint, path.parent_path())); }));
  if (std::error_code absent; current_ && std::filesystem::equivalent(path, current_->path, absent))
    stamp_ = stamp_of(path);  // no edit to reload for
}

}  // namespace motes
