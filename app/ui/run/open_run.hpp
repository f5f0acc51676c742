#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "app/engine/live/live_run.hpp"
#include "app/ui/run/input_info.hpp"
#include "app/ui/window/messages.hpp"

namespace polyglow {

/// What the window knows of the run that it shows: the input, the latest status, and the workers that were
/// lost. Their messages are spelt for the window. Only the main thread calls it, except for add_incident().
/// The messages outlive it.
class OpenRun {
 public:
  explicit OpenRun(Messages& messages) : messages_(messages) {}

  /// Forgets the last run, and starts on one of this input.
  void begin(InputInfo input);
  /// Takes the run's latest status, and shows the error of any command that failed. Returns whether the
  /// panels have a new warning, which the user should see even if they are hidden.
  bool poll(LiveRun& run);
  /// Any thread may call it. The incident appears at the next poll().
  void add_incident(const std::string& description);

  [[nodiscard]] const InputInfo& input() const { return input_; }
  [[nodiscard]] const LiveStatus& status() const { return status_; }
  [[nodiscard]] const std::vector<std::string>& incidents() const { return incidents_; }

 private:
  Messages& messages_;
  InputInfo input_;
  LiveStatus status_;
  std::vector<std::string> incidents_;
  std::mutex mutex_;  ///< It guards new_incidents_.
  std::vector<std::string> new_incidents_;
};

}  // namespace polyglow
