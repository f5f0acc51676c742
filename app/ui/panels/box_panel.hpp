#pragma once

#include "app/ui/run/box_watch.hpp"
#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// The Box tab: a periodic box's power spectrum and haloes. It measures the box only while it is drawn.
class BoxPanel {
 public:
  /// Forgets the last input's box.
  void begin() { watch_.begin(); }
  void draw(const ViewContext& context);
  [[nodiscard]] bool idle(const LiveStatus& status) const { return watch_.idle(status); }

 private:
  BoxWatch watch_;
};

}  // namespace polyglow
