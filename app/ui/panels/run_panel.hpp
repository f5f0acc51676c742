#pragma once

#include "app/ui/panels/panel_context.hpp"

namespace polyglow {

/// The state of the run, and the controls of time, the view and the exposure.
class RunPanel {
 public:
  explicit RunPanel(std::optional<double> steps_per_second = {}, const InputUnits& units = {})
      : limited_(steps_per_second),
        rate_limit_(static_cast<float>(steps_per_second.value_or(60))),
        units_(units) {}

  void draw(const PanelContext& context, const ViewerReport& report);
  [[nodiscard]] bool limited() const { return limited_; }

 private:
  void draw_limit(const PanelContext& context);

  bool limited_;
  float rate_limit_;
  InputUnits units_;
};

}  // namespace polyglow
