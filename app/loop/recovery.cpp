// How a live loop goes on after an error. docs/window.md lists what the user sees.
#include <fmt/format.h>

#include "app/loop/frame_loop.hpp"
#include "sim/base/text.hpp"

namespace motes {

// Called while the job's exception is being handled.
void FrameLoop::recover() {
  try {
    throw;
  } catch (const TooManyParticles& error) {
    if (!displayed().scene) throw;  // it is the first, so the call was wrong
    SimulationConfig smaller = ordered_;
    smaller.count = error.largest;
    retreat(error.what(),
            smaller.scene->has_fixed_count() || error.largest < 1 ? std::nullopt : std::optional(smaller));
  } catch (const InputError& error) {
    if (!displayed().scene) throw;
    retreat(error.what());
  } catch (const OutOfMemory& error) {
    retreat(error.what());
  } catch (const std::bad_alloc&) {
    retreat("main memory ran out");
  } catch (const InteropRefused& error) {
    capabilities_.no_interop = {error.what(), "Start Motes again to try once more."};
    post(std::string("Interop failed, so results are now copied: ") + error.what());
    request(wanted_);
  } catch (const GpuError& error) {
    leave_the_gpu(error.what());
  }
}

// To the last set-up that took a step; failing that, to half the count; failing that, to a standstill.
void FrameLoop::retreat(const std::string& cause, std::optional<SimulationConfig> offer) {
  if (proven_.scene) proven_.execution = capabilities_.nearest_supported(proven_.execution);
  if (proven_.scene && proven_ != ordered_) {
    post(fmt::format("Not changed: {}.", cause), std::move(offer));
    wanted_ = proven_;
  } else if (!ordered_.scene->has_fixed_count() && ordered_.count > 1) {
    wanted_ = ordered_;
    wanted_.count /= 2;
    proven_ = {};
    post(fmt::format("The count is now {}: {}.", format_count(wanted_.count), cause));
  } else {
    halt(fmt::format("Paused: {}.", cause));
  }
}

void FrameLoop::leave_the_gpu(const std::string& cause) {
  lost_on_gpu_ = ordered_;
  capabilities_.machine.gpus.limitation = {"it failed while " + cause, "Only a new process can use it again."};
  capabilities_.machine.gpus.devices.clear();
  buffers_.discard();
  make_pipeline();
  running_ = wanted_ = moved_to_cpu(capabilities_, wanted_);
  proven_ = {};
  post(fmt::format(
      "The GPU failed ({}), and took the particles with it. So {} has started again on the CPU, with {}. "
      "To use the GPU again, relaunch.",
      cause, wanted_.scene->name(), format_count(wanted_.count)));
}

void FrameLoop::halt(std::string reason) {
  set_paused(true);
  halted_on_ = wanted_;
  post(std::move(reason));
  notice_.value().stays = true;
}

void FrameLoop::draw_particles() {
  for (bool first = true;; first = false) {
    try {
      renderer_.draw(buffers_, viewer_.camera, viewer_.view.style, viewer_.outline(), draw_limit_);
      return;
    } catch (const std::exception& error) {
      renderer_.start_afresh();
      if (first) continue;  // memory may have been short only for a moment
      const auto instead = renderer_.simplify();
      if (!instead) throw;
      post(fmt::format("Motes now draws {}: {}", *instead, std::string_view(error.what()).substr(0, 300)));
    }
  }
}

}  // namespace motes
