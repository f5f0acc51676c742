#pragma once

#include <string>

#include "compute/device/monitor/stopwatch.hpp"

namespace polyglow {

/// Shows a progress bar with the time left, on standard error. A terminal gets one line that changes, and a
/// log gets a new one every few seconds.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// `place` says where the work has got to, and `done` is the fraction that is finished. Calls that come too
  /// soon after the last one print nothing.
  void show(const std::string& place, double done, double seconds_left);

 private:
  bool terminal_;
  bool shown_ = false;
  Stopwatch quiet_;
};

}  // namespace polyglow
