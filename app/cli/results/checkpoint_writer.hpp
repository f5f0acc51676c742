#pragma once

#include <filesystem>
#include <mutex>

#include "app/engine/recovery/capture.hpp"

namespace polyglow {

/// Writes a run's checkpoints to their file or, if that fails, to a spare one in the current, the temporary
/// or the home folder. Any thread may call it, collectively among the capture's ranks. The root decides for
/// all.
class CheckpointWriter {
 public:
  /// The path may be empty, for a run that only ever needs a rescue.
  explicit CheckpointWriter(std::string path);

  /// Throws if the file cannot be written. The message then says where the state went instead.
  void write(const Capture& capture);
  /// Saves the last state of a run that cannot go on, and returns a sentence for the error. No later call to
  /// write() replaces it, since an older state may still be on its way.
  std::string rescue(const Capture& capture);

 private:
  [[nodiscard]] std::unique_lock<std::mutex> lock_on_root(const Capture& capture);
  std::string write_spare(const Snapshot& checkpoint);
  void remove_spare();

  std::string path_;
  std::string spare_name_;
  std::filesystem::path spare_;  ///< It is the spare file that was written last.
  std::mutex mutex_;
  bool rescued_ = false;
};

}  // namespace polyglow
