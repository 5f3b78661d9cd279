#include "app/application/frame_writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "render/png.hpp"
#include "sim/base/error.hpp"
#include "sim/base/text.hpp"

namespace motes {

FrameWriter::FrameWriter(const std::string& name, gl::Size size) : size_(size), name_(name) {
  const std::string lower = lower_case(name);
  if (lower.ends_with(".mp4") || lower.ends_with(".gif")) {
    name_ = {name, 0, ""};
    start_encoder(lower.ends_with(".gif"));
    return;
  }
  if (!lower.ends_with(".png"))
    throw InputError("the name must end in .png, .mp4 or .gif, unlike " + quote(name));
  const AtomicFile writable(name_.with(frame_));
}

void FrameWriter::start_encoder(bool gif) {
  std::vector<std::string> words{"ffmpeg",
                                 "-loglevel",
                                 "error",
                                 "-y",
                                 "-f",
                                 "rawvideo",
                                 "-pixel_format",
                                 "rgb24",
                                 "-video_size",
                                 fmt::format("{}x{}", size_.width, size_.height),
                                 "-framerate",
                                 "60",
                                 "-i",
                                 "pipe:0"};
  if (gif) {
    // A GIF's delays are in hundredths of a second, so it takes every third frame.
    words.insert(words.end(),
                 {"-vf", "framestep=3,split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=bayer:bayer_scale=4",
                  "-f", "gif"});
  } else {
    words.insert(words.end(),
                 {"-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709", "-pix_fmt", "yuv420p",
                  "-colorspace", "bt709", "-crf", "18", "-q:v", "2", "-movflags", "+faststart", "-f", "mp4"});
  }
  // The prefix keeps a name from being taken for an option or an address.
  words.push_back("file:" + video_.emplace(name_.without_number()).draft().string());
  try {
    encoder_.emplace(words);
  } catch (const std::system_error& error) {
    throw InputError(
        fmt::format("MP4 and GIF need ffmpeg, which could not be started: {}. Install it so that it is on the "
                    "PATH, or save numbered PNGs, such as frame%04d.png",
                    error.code().message()));
  }
}

void FrameWriter::add(const Image& image) {
  if (encoder_) {
    if (image.size != size_) throw std::runtime_error("a video cannot change its size");
    if (!encoder_->write(image.pixels))
      throw std::runtime_error("ffmpeg stopped early, so " + quote(name_.without_number()) +
                               " was not written");
  } else {
    write_file(name_.with(frame_), encode_png(image));
  }
  ++frame_;
}

void FrameWriter::finish() {
  if (!encoder_) return;
  if (const int status = encoder_->finish(); status != 0)
    throw std::runtime_error(fmt::format("ffmpeg failed with status {}, so {} was not written", status,
                                         quote(name_.without_number())));
  video_.value().commit_draft();
}

}  // namespace motes
