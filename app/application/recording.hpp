#pragma once

#include <memory>

#include "app/application/frame_writer.hpp"
#include "app/loop/frame_loop.hpp"
#include "render/offscreen.hpp"

namespace motes {

// Records from the window into the current folder. Meanwhile every frame takes the same steps, however long
// they last.
class Recording {
 public:
  enum class Format : std::uint8_t { png, png_sequence, mp4, gif };
  static constexpr std::array<std::string_view, 4> format_names{"PNG", "PNG sequence", "MP4", "GIF"};

  struct Request {
    Format format = Format::mp4;
    gl::Size size{1920, 1080};
    bool overlay = false;  // then it is the window itself, at its own size
    int seconds = 10;
  };

  explicit Recording(FrameLoop& loop) : loop_(&loop) {}

  // Errors become notices.
  void start(const Request& request);
  void stop();  // keeps what there is

  // When the window's picture is complete.
  void capture();

  [[nodiscard]] bool active() const { return take_ != nullptr; }
  [[nodiscard]] double progress() const { return static_cast<double>(take_->frames) / take_->wanted_frames; }

 private:
  struct Studio {
    Studio(const FrameLoop& loop, gl::Size size)
        : canvas(size, loop.surface().info()), renderer(canvas, untimed, loop.capabilities().features) {}

    Canvas canvas;
    gl::Timer untimed{false, false};
    Renderer renderer;
  };

  struct Take {
    Take(std::string file, gl::Size pixels) : name(std::move(file)), size(pixels), writer(name, size) {}

    std::string name;
    gl::Size size;
    FrameWriter writer;
    std::optional<Studio> studio;
    int frames = 0;
    int wanted_frames = 1;
  };

  void attempt(const std::function<void()>& action);

  FrameLoop* loop_;
  std::unique_ptr<Take> take_;
};

}  // namespace motes
