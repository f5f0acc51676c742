#pragma once

#include "app/ui/panel_context.hpp"

namespace polyglow {

/// The state of the run, and the controls of time and light.
class RunPanel {
 public:
  explicit RunPanel(std::string name) : name_(std::move(name)) {}

  void draw(const PanelContext& context);
  [[nodiscard]] bool limited() const { return limited_; }

 private:
  std::string name_;
  bool limited_ = false;
  float rate_limit_ = 60;
};

}  // namespace polyglow
