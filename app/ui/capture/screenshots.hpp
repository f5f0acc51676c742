#pragma once

#include <deque>
#include <filesystem>
#include <future>

#include "app/io/media/png.hpp"
#include "app/ui/window/interface.hpp"
#include "app/ui/window/messages.hpp"
#include "render/gl_objects.hpp"

namespace polyglow {

/// Returns the picture with a caption below it. Call it between the interface's frames, after the first.
Image captioned(const Surface& picture, const Interface& ui, const std::string& headline,
                const std::string& details);

/// Returns a path in the folder that no file has yet. It creates the folder if it can.
std::filesystem::path unused_path(const std::filesystem::path& folder, std::string_view ending,
                                  int first_number = 1);

/// Writes pictures as PNG files on other threads, each under a new name. Only the main thread calls it, and
/// the messages outlive it.
class Screenshots {
 public:
  Screenshots(std::filesystem::path folder, Messages& messages)
      : folder_(std::move(folder)), messages_(messages) {}

  void save(Image image);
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
