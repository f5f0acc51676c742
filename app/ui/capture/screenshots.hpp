#pragma once

#include <deque>
#include <filesystem>
#include <future>
#include <span>

#include "app/io/media/png.hpp"
#include "app/ui/window/messages.hpp"

namespace polyglow {

/// Returns the picture with a caption below it, whose details are in lines of about that height.
Image captioned(Image picture, float text_pixels, const std::string& headline,
                std::span<const std::string> details);

/// Returns a path in the folder that no file has yet. It creates the folder if it can.
std::filesystem::path unused_path(const std::filesystem::path& folder, std::string_view ending,
                                  int first_number = 1);

/// Writes pictures as PNG files on other threads, each under a new name. Only the main thread calls it, and
/// the messages outlive it.
class Screenshots {
 public:
  Screenshots(std::filesystem::path folder, Messages& messages)
      : folder_(std::move(folder)), messages_(messages) {}

  void save(Image image, PngTexts texts = {});
  /// Reports the writes that have ended, and returns whether any is still in progress.
  bool poll();

  [[nodiscard]] const std::string& last_saved() const { return last_saved_; }

 private:
  std::filesystem::path folder_;
  Messages& messages_;
  int number_ = 0;
  std::deque<std::future<std::filesystem::path>> writing_;
  std::string last_saved_;
};

}  // namespace polyglow
