#pragma once

#include "app/ui/panel_context.hpp"

namespace polyglow {

/// The state of the run, and the controls of time and light.
class RunPanel {
 public:
  void draw(const PanelContext& context, const ViewerReport& report);
  [[nodiscard]] bool limited() const { return limited_; }

 private:
  bool limited_ = false;
  float rate_limit_ = 60;
};

}  // namespace polyglow
