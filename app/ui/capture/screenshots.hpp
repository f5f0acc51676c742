#pragma once

#include <future>

#include "app/io/media/png.hpp"
#include "app/ui/window/interface.hpp"
#include "render/gl_objects.hpp"

namespace polyglow {

/// The picture above a caption. Call it between the interface's frames, after the first.
Image captioned(const Surface& picture, const Interface& ui, const std::string& headline,
                const std::string& details);

/// A new name in the folder, which it makes if it can.
std::filesystem::path unused_path(const std::filesystem::path& folder, std::string_view ending,
                                  int first_number = 1);

/// Writes screenshots on other threads, each under a new name.
class Screenshots {
 public:
  explicit Screenshots(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void save(Image image);
  /// Collects the writes that have ended. Returns whether any is still going.
  bool poll();

  [[nodiscard]] const std::string& last_saved() const { return last_saved_; }
  /// Why the last one could not be saved, or empty.
  [[nodiscard]] const std::string& failure() const { return failure_; }
  std::string take_failure() { return std::exchange(failure_, {}); }

 private:
  std::filesystem::path folder_;
  int number_ = 0;
  std::deque<std::future<std::filesystem::path>> writing_;
  std::string last_saved_;
  std::string failure_;
};

}  // namespace polyglow
