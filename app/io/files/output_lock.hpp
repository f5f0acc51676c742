#pragma once

#include <filesystem>

namespace polyglow {

/// While this object lives, no other Polyglow process starts to write the output of that name. It locks a
/// hidden file beside the output, and the system frees the lock even if the process is killed. On a file
/// system with no locks, it does nothing.
class OutputLock {
 public:
  /// Throws InputError if another process holds it.
  explicit OutputLock(const std::filesystem::path& output);
  OutputLock(const OutputLock&) = delete;
  OutputLock& operator=(const OutputLock&) = delete;
  ~OutputLock();

 private:
  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace polyglow
