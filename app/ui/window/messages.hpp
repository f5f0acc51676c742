#pragma once

#include <string>

#include "compute/device/monitor/stopwatch.hpp"

namespace polyglow {

/// The two lines of text at the foot of the picture: a notice, which expires, and an error, which stays until
/// it is dismissed or replaced. Only the main thread calls it.
class Messages {
 public:
  /// Shows a notice, and removes any error.
  void inform(std::string notice);
  /// Shows a notice, and leaves any error in view.
  void set_notice(std::string notice);
  /// Shows an error in place of both lines, and prints it. Any settings that it names get their labels.
  void warn(const std::string& error);
  void dismiss() { notice_ = error_ = {}; }
  /// Removes the notice if it has been shown for long enough.
  void expire();

  [[nodiscard]] const std::string& notice() const { return notice_; }
  [[nodiscard]] const std::string& error() const { return error_; }

 private:
  std::string notice_;
  std::string error_;
  Stopwatch since_notice_;
};

}  // namespace polyglow
