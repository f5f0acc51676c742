#pragma once

#include <filesystem>

namespace polyglow {

/// While it lives, no other Polyglow starts to write the output of that name. It holds a lock on a hidden
/// file beside it, which the system frees even if the process is killed. Where there are no locks, it does
/// nothing.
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
