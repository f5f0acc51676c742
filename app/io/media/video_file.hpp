#pragma once

#include <deque>
#include <future>

#include "app/io/files/output_file.hpp"
#include "app/io/files/output_lock.hpp"
#include "app/io/media/png.hpp"
#include "platform/subprocess.hpp"

namespace polyglow {

/// Writes an MP4 through ffmpeg, or numbered PNGs. Frames are written on other threads, and none is dropped.
/// An MP4 replaces its path only once it is finished.
class VideoFile {
 public:
  /// A name that ends in .png gets a number before that, or in place of a %04d. One with no extension is a
  /// folder. Throws if it cannot be written, or if there is no ffmpeg. It also throws if there are numbered
  /// pictures of that name, unless it is to `overwrite` them: then the first frame removes them all.
  VideoFile(const std::filesystem::path& path, int width, int height, double frames_per_second,
            bool overwrite = false);
  VideoFile(const VideoFile&) = delete;
  VideoFile& operator=(const VideoFile&) = delete;
  ~VideoFile();

  /// Returns whether add() would return at once. Both rethrow the error of any earlier frame.
  bool ready();
  void add(Image frame);
  /// Completes the video with the frames so far, if there are any. Returns a phrase that says what it wrote.
  std::string finish();

 private:
  void start_encoder(int width, int height, double frames_per_second);
  void encode(const Image& frame);
  [[noreturn]] void fail_with_encoder(std::string_view when);
  [[nodiscard]] std::filesystem::path numbered(std::size_t frame) const;
  [[nodiscard]] std::vector<std::filesystem::path> existing_frames() const;

  std::filesystem::path path_;
  std::optional<OutputLock> lock_;
  std::vector<std::filesystem::path> overwritten_;
  std::size_t frames_ = 0;
  std::size_t most_pending_ = 1;
  bool padded_ = false;
  std::atomic<bool> abandoned_ = false;
  std::optional<OutputFile> file_;
  std::optional<Subprocess> encoder_;
  std::deque<std::future<void>> pending_;
};

}  // namespace polyglow
