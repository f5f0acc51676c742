#pragma once

#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// The controls of the workers' shares of the particles. A dragged share takes effect when it is let go.
class ShareSliders {
 public:
  void draw_slider(const ViewContext& context, std::size_t worker);
  /// Draws the check box that turns load balancing on and off.
  static void draw_balancing(const ViewContext& context);

 private:
  std::optional<std::size_t> dragged_;
  double dragged_percent_ = 0;
};

}  // namespace polyglow
