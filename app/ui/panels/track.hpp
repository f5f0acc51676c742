#pragma once

#include <cstdint>
#include <optional>

#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// The timeline of the transport bar. It has a tick for each snapshot of a series, or for each kept state of
/// a run.
class TimelineTrack {
 public:
  void draw(const ViewContext& context);

 private:
  void drag_run(const ViewContext& context, double step, bool released);

  std::optional<std::uint64_t> shown_;  ///< The kept state that the present drag has asked for last.
};

}  // namespace polyglow
