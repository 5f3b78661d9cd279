#pragma once

#include <optional>
#include <string>

#include "app/application/numbered_name.hpp"
#include "render/surface.hpp"
#include "sim/base/child_process.hpp"
#include "sim/io/file.hpp"

namespace motes {

// Frames to what a name asks for: one PNG, numbered PNGs, or through ffmpeg an MP4 or a GIF. 60 frames are a
// second.
class FrameWriter {
 public:
  // In a PNG's name, %d or %04d stands for the frame's number. Throws InputError for a name that cannot be
  // written, and if ffmpeg is needed and missing.
  FrameWriter(const std::string& name, gl::Size size);

  [[nodiscard]] bool takes_every_frame() const { return encoder_ || name_.is_numbered(); }
  [[nodiscard]] bool is_video() const { return encoder_.has_value(); }

  void add(const Image& image);

  // A video appears under its name only now, and whole.
  void finish();

 private:
  void start_encoder(bool gif);

  gl::Size size_;
  NumberedName name_;
  std::int64_t frame_ = 0;
  std::optional<AtomicFile> video_;
  std::optional<ChildProcess> encoder_;  // after the file, so that it has ended when the draft is removed
};

}  // namespace motes
