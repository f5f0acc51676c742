#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "app/io/scene/scene_file.hpp"

namespace polyglow {

/// What the user asked to open: some files, or an edited scene whose name is the only path.
struct OpenRequest {
  std::vector<std::string> paths;
  std::optional<SceneText> scene{};
  bool from_editor = false;
};

/// The input that is to replace the open one, from the user's request until it has been read. The viewer's
/// owner does the reading. Only the main thread calls this class, except for set_progress().
class InputOpening {
 public:
  void request(OpenRequest wanted) { request_ = std::move(wanted); }
  std::optional<OpenRequest> take_request();
  /// Returns, once, whether the last request that was taken came from Start in the Scenes tab or in the
  /// editor.
  bool take_scene_start() { return std::exchange(starts_scene_, false); }

  /// Whether it came from the editor.
  [[nodiscard]] bool from_editor() const { return from_editor_; }

  /// Sets the name of the input that is being read, and why the last one could not be. Either may be empty.
  void set_state(std::string name, const std::string& failure);
  /// Any thread may call it. `part` is negative if it is not known. Returns false once the user has
  /// cancelled.
  bool set_progress(double part);
  void cancel() { wanted_ = false; }
  void dismiss_failure() { failure_.clear(); }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& failure() const { return failure_; }
  [[nodiscard]] double progress() const { return progress_; }

 private:
  std::optional<OpenRequest> request_;
  bool starts_scene_ = false;
  bool from_editor_ = false;
  std::string name_;
  std::string failure_;
  std::atomic<double> progress_ = -1;
  std::atomic<bool> wanted_ = true;
};

}  // namespace polyglow
