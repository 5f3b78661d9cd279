#pragma once

#include "app/ui/overlay.hpp"
#include "render/offscreen.hpp"
#include "tests/support/fixtures.hpp"

namespace motes::test {

class ResizablePicture final : public Surface {
 public:
  ResizablePicture(gl::Size size, const gl::Info& info) : canvas_(std::make_unique<Canvas>(size, info)) {}

  void resize(gl::Size size) { canvas_ = std::make_unique<Canvas>(size, info()); }

  [[nodiscard]] const gl::Info& info() const override { return canvas_->info(); }
  [[nodiscard]] gl::Size size() const override { return canvas_->size(); }
  [[nodiscard]] GLuint framebuffer() const override { return canvas_->framebuffer(); }
  void present() override { canvas_->present(); }

 private:
  std::unique_ptr<Canvas> canvas_;
};

// What the window runs, on a picture that needs no display and can change its size.
class LiveStage {
 public:
  LiveStage(const gl::Info& info, const SimulationConfig& config, const Disabled& disabled, gl::Size size)
      : picture(size, info),
        loop(Capabilities::probe(Machine::detect(true), info, 0, disabled), picture, config, Timing::live),
        show(loop, settings, false),
        overlay(loop, show, nullptr) {}

  void frame() { ui::play_frame(loop, show, overlay); }

  // Throws if the condition is not met for a long time.
  void until(const std::function<bool()>& condition) {
    for (const double give_up_ms = now_ms() + 40'000; !condition(); frame()) {
      if (now_ms() > give_up_ms) throw std::runtime_error("the loop never got there. Its notice: " + notice());
    }
  }

  // Until the wanted set-up has shown some new states.
  void play_on(int states = 3) {
    double time = loop.displayed().time;
    until([&] {
      const bool arrived = loop.running() == loop.wanted() && loop.displayed().count == loop.wanted().count;
      return arrived && std::exchange(time, loop.displayed().time) < loop.displayed().time && --states == 0;
    });
  }

  void change(const std::function<void(SimulationConfig&)>& edit) {
    SimulationConfig config = loop.wanted();
    edit(config);
    loop.request(config);
  }

  [[nodiscard]] std::string notice() const { return loop.notice() ? loop.notice()->text : ""; }

  ResizablePicture picture;
  FrameLoop loop;
  Settings settings;
  Show show;
  ui::Overlay overlay;
};

// Skips without OpenGL.
class WithStage : public OnEachBackend {
 protected:
  void SetUp() override {
    OnEachBackend::SetUp();
    if (IsSkipped()) return;
    try {
      context_.emplace(0);
    } catch (const gl::Error& error) {
      GTEST_SKIP() << error.what();
    }
  }

  LiveStage& start(const SimulationConfig& config, const Disabled& disabled = {}, gl::Size size = {200, 150}) {
    stage_.reset();
    return stage_.emplace(context_.value().info(), config, disabled, size);
  }

 private:
  std::optional<HeadlessContext> context_;
  std::optional<LiveStage> stage_;
};

}  // namespace motes::test
