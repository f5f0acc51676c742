#pragma once

#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// The timeline below the picture, which moves through a series of snapshots.
class TimelineBar {
 public:
  static float height(const Interface& ui) { return 4.7F * ui.em(); }
  void draw(const ViewContext& context, Area place);

 private:
  void draw_track(const ViewContext& context) const;

  double snapshots_per_second_ = usual_snapshots_per_second;
  bool looping_ = false;
};

}  // namespace polyglow
