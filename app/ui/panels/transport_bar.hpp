#pragma once

#include "app/ui/panels/track.hpp"
#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// The bar below the picture, which starts, stops and paces time. Its timeline goes through a series of
/// snapshots, or through a run so far.
class TransportBar {
 public:
  static float height(const ViewContext& context) { return std::round(4.4F * context.ui.em()); }
  void draw(const ViewContext& context, Area place);

 private:
  void draw_pace(const ViewContext& context);

  TimelineTrack track_;
  double snapshots_per_second_ = usual_snapshots_per_second;
  bool looping_ = false;
};

}  // namespace polyglow
