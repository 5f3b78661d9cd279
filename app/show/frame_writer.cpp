#include "app/show/frame_writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "render/png.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace motes {

FrameWriter::FrameWriter(const std::string& name, gl::Size size) : size_(size), before_(name) {
  const std::string lower = lower_case(name);
  if (lower.ends_with(".mp4") || lower.ends_with(".gif")) {
    start_encoder(lower.ends_with(".gif"));
    return;
  }
  if (!lower.ends_with(".png"))
    throw InputError("the name must end in .png, .mp4 or .gif, unlike " + quote(name));
  // The name is never used as a format string.
  for (std::size_t at = name.find('%'); at != std::string::npos && digits_ == 0; at = name.find('%', at + 1)) {
    const std::size_t end = name.find_first_not_of("0123456789", at + 1);
    if (name[end] != 'd' || end - at > 3) continue;
    digits_ = end == at + 1 ? 1 : std::max(std::stoi(name.substr(at + 1, end - at - 1)), 1);
    before_ = name.substr(0, at);
    after_ = name.substr(end + 1);
  }
  const AtomicFile writable(name_of_frame());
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
  words.push_back("file:" + video_.emplace(before_).draft().string());
  try {
    encoder_.emplace(std::move(words));
  } catch (const std::system_error& error) {
    throw InputError(
        fmt::format("MP4 and GIF need ffmpeg, which could not be started: {}. Install it so that it is on the "
                    "PATH, or save numbered PNGs, such as frame%04d.png",
                    error.code().message()));
  }
}

std::string FrameWriter::name_of_frame() const {
  return digits_ > 0 ? fmt::format("{}{:0{}}{}", before_, frame_, digits_, after_) : before_;
}

void FrameWriter::add(const Image& image) {
  if (encoder_) {
    if (image.size != size_) throw std::runtime_error("a video cannot change its size");
    if (!encoder_->write(image.pixels))
      throw std::runtime_error("ffmpeg stopped early, so " + quote(before_) + " was not written");
  } else {
    write_file(name_of_frame(), encode_png(image));
  }
  ++frame_;
}

void FrameWriter::finish() {
  if (!encoder_) return;
  if (const int status = encoder_->finish(); status != 0)
    throw std::runtime_error(
        fmt::format("ffmpeg failed with status {}, so {} was not written", status, quote(before_)));
  video_.value().commit_draft();
}

}  // namespace motes
