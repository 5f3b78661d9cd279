#include "app/application/recording.hpp"

namespace motes {
namespace {

std::string new_name(Recording::Format format) {
  if (format == Recording::Format::png) return unused_name("motes", {".png"}).string();
  if (format != Recording::Format::png_sequence)
    return unused_name("motes", {format == Recording::Format::mp4 ? ".mp4" : ".gif"}).string();
  const std::string first = unused_name("motes", {"-00000.png"}).string();
  return first.substr(0, first.rfind('-')) + "-%05d.png";
}

}  // namespace

void Recording::attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    take_.reset();
    loop_->post(std::string("Not recorded: ") + error.what() + ".");
  }
  loop_->set_fixed_steps(active());
}

void Recording::start(const Request& request) {
  if (active()) return;
  attempt([&] {
    take_ = std::make_unique<Take>(new_name(request.format),
                                   request.overlay ? loop_->surface().size() : request.size);
    if (!request.overlay) take_->studio.emplace(*loop_, request.size);
    if (take_->writer.takes_every_frame()) take_->wanted_frames = 60 * request.seconds;
  });
}

void Recording::stop() {
  attempt([&] {
    const std::unique_ptr<Take> take = std::move(take_);
    if (!take || take->frames == 0) return;
    take->writer.finish();
    loop_->post("Saved " + std::filesystem::absolute(take->name).string());
  });
}

void Recording::capture() {
  if (!active()) return;
  // A screenshot need not wait for a slow step.
  if (!loop_->frame_is_new() && (take_->studio || take_->wanted_frames > 1)) return;
  if (!take_->studio && loop_->surface().size() != take_->size) {
    stop();
    return;
  }
  attempt([&] {
    if (take_->studio) loop_->draw_with(take_->studio->renderer);
    take_->writer.add(take_->studio ? take_->studio->canvas.read() : loop_->surface().read());
    ++take_->frames;
  });
  if (active() && take_->frames >= take_->wanted_frames) stop();
}

}  // namespace motes
