#pragma once

#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// The bar below the picture, which starts, stops and paces time. For a series of snapshots it has a
/// timeline.
class TransportBar {
 public:
  static float height(const ViewContext& context) {
    return std::round((context.plays() ? 4.4F : 2.75F) * context.ui.em());
  }
  void draw(const ViewContext& context, Area place);

 private:
  void draw_pace(const ViewContext& context);

  double snapshots_per_second_ = usual_snapshots_per_second;
  bool looping_ = false;
};

}  // namespace polyglow
