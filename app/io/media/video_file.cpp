#include "app/io/media/video_file.hpp"

#include <fmt/format.h>

#include <utility>

#include "app/io/formats/series.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/is_ready.hpp"
#include "compute/model/option_name.hpp"
#include "compute/model/units/physical_units.hpp"

namespace polyglow {
namespace {

/// How long ffmpeg may go without accepting input, and how long it may take to finish the file.
constexpr int encoder_timeout_seconds = 300;

}  // namespace

VideoFile::VideoFile(const std::filesystem::path& path, int width, int height, double frames_per_second,
                     bool overwrite)
    : path_(path) {
  const std::string ending = lower_case(path.extension().string());
  std::error_code error;
  if (is_stream(path)) throw InputError("a video cannot go to a device or a pipe; give the name of a file");
  if (ending.empty() || std::filesystem::is_directory(path, error)) {
    path_ /= "frame.png";
  } else if (ending == ".mp4") {
    start_encoder(width, height, frames_per_second);
    return;
  } else if (ending != ".png") {
    throw InputError(
        fmt::format("cannot record '{}' files; end the name in .mp4 or .png, or name a folder", ending));
  }
  // If the folder cannot be made, check_output() reports that.
  std::filesystem::create_directories(path_.parent_path(), error);
  check_output(numbered(0));
  lock_.emplace(numbered(0));
  overwritten_ = existing_frames();
  if (!overwritten_.empty() && !overwrite) {
    throw InputError(
        fmt::format("'{}' is a frame of another recording; choose another name, or {} to replace them all",
                    std::ranges::min(overwritten_).string(), switch_on("overwrite")));
  }
  most_pending_ = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
}

VideoFile::~VideoFile() {
  abandoned_ = true;
}

void VideoFile::start_encoder(int width, int height, double frames_per_second) {
  check_output(path_);
  file_.emplace(path_);
  padded_ = width % 2 != 0 || height % 2 != 0;
  try {
    // The colours are tagged, or players would guess them from the size. Since ffmpeg 7, the frames' own tags
    // replace those given as flags. With no encoder named, some builds would write MPEG-4 Part 2.
    constexpr const char* filters =
        "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709:flags=accurate_rnd+full_chroma_int,"
        "format=yuv420p,setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1";
    // clang-format off
    encoder_.emplace(std::vector<std::string>{
        "ffmpeg", "-nostdin", "-loglevel", "error", "-y",
        "-f", "rawvideo", "-pixel_format", "rgb24", "-video_size", fmt::format("{}x{}", width, height),
        "-framerate", fmt::format("{}", frames_per_second), "-i", "pipe:0",
        "-vf", filters,
        "-c:v", "libx264", "-crf", "15", "-movflags", "+faststart", "-f", "mp4", "file:" + file_->temporary().string()},
        std::map<std::string, std::string>(), true);
    // clang-format on
  } catch (const std::system_error& error) {
    throw std::runtime_error(
        fmt::format("an MP4 needs ffmpeg, which cannot be started ({}); install it, or end the name in .png "
                    "for numbered pictures",
                    error.code().message()));
  }
}

std::filesystem::path VideoFile::numbered(std::size_t frame) const {
  std::string stem = path_.stem().string();
  const std::size_t at = stem.rfind("%0");
  if (at != std::string::npos && at + 3 < stem.size() && stem[at + 2] > '0' && stem[at + 2] <= '9' &&
      stem[at + 3] == 'd') {
    stem.replace(at, 4, fmt::format("{:0{}}", frame, stem[at + 2] - '0'));
  } else {
    stem += fmt::format("_{:06}", frame);
  }
  return path_.parent_path() / (stem + path_.extension().string());
}

std::vector<std::filesystem::path> VideoFile::existing_frames() const {
  std::vector<std::filesystem::path> frames;
  for (const std::uint64_t number : numbers_in_use([this](std::uint64_t frame) { return numbered(frame); }))
    frames.push_back(numbered(number));
  return frames;
}

bool VideoFile::ready() {
  while (!pending_.empty() && is_ready(pending_.front())) {
    std::future<void> done = std::move(pending_.front());
    pending_.pop_front();
    done.get();
  }
  return pending_.size() < most_pending_;
}

void VideoFile::add(Image frame) {
  for (const std::filesystem::path& old : std::exchange(overwritten_, {})) std::filesystem::remove(old);
  while (!ready()) pending_.front().wait();
  pending_.push_back(std::async(std::launch::async, [this, number = frames_++, image = std::move(frame)] {
    encoder_ ? encode(image) : write_png(numbered(number), image);
  }));
}

void VideoFile::encode(const Image& frame) {
  std::span<const std::uint8_t> left = frame.pixels;
  for (int idle_tenths = 0; !left.empty() && !abandoned_;) {
    const std::optional<std::size_t> taken = encoder_->feed(left, 0.1);
    if (!taken) fail_with_encoder("before the last frame");
    left = left.subspan(*taken);
    idle_tenths = *taken > 0 ? 0 : idle_tenths + 1;
    if (idle_tenths > 10 * encoder_timeout_seconds) fail_with_encoder("taking frames");
  }
}

void VideoFile::fail_with_encoder(std::string_view when) {
  const auto ending = encoder_->wait(2);
  const std::string how = !ending               ? "stopped answering"
                          : ending->signal != 0 ? fmt::format("was killed by signal {}", ending->signal)
                                                : fmt::format("ended with status {}", ending->status);
  const std::string words = last_line(encoder_->err());
  throw std::runtime_error(
      fmt::format("ffmpeg {} {}{}. '{}' is not written; check the free space and that ffmpeg has libx264, or "
                  "end the name in "
                  ".png for numbered pictures",
                  how, when, words.empty() ? "" : ": " + words, path_.string()));
}

std::string VideoFile::finish() {
  most_pending_ = 1;
  while (!ready()) pending_.front().wait();
  if (frames_ == 0) return "no frame";
  const std::string count = fmt::format("{} frame{}", frames_, frames_ == 1 ? "" : "s");
  if (!encoder_) return fmt::format("{}, from '{}'", count, numbered(0).string());
  encoder_->end_feed();
  const auto ending = encoder_->wait(encoder_timeout_seconds);
  if (!ending || ending->status != 0 || std::filesystem::is_empty(file_->temporary()))
    fail_with_encoder("without finishing the file");
  file_->sync();
  file_->commit();
  return fmt::format("{} in '{}'{}", count, path_.string(), padded_ ? ", padded to an even size" : "");
}

}  // namespace polyglow
