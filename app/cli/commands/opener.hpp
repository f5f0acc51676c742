#pragma once

#include <future>

#include "app/cli/startup/setup.hpp"
#include "app/ui/window/viewer.hpp"

namespace polyglow {

/// Reads what the user opens in the window on a thread of its own, while the present run goes on.
class Opener {
 public:
  /// `command` is the window's own command line. Both arguments must outlive the opener.
  Opener(const Options& command, Viewer& viewer) : command_(command), viewer_(viewer) {}

  /// Call it after each redraw. Returns the new input's setup, once that is ready.
  std::optional<Setup> poll(const WorkerPlan& plan);

 private:
  void start(const OpenRequest& request, const WorkerPlan& plan);

  const Options& command_;
  Viewer& viewer_;
  std::optional<std::string> recent_;
  std::future<Setup> opening_;
};

}  // namespace polyglow
