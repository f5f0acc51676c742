#pragma once

#include "app/ui/window/actions.hpp"
#include "app/ui/window/interface.hpp"

namespace polyglow {

/// What a panel sees and may change during one frame.
struct PanelContext {
  Interface& ui;
  LiveRun& run;
  const LiveStatus& status;
  Choices& choices;

  /// A button that does what the action's key does.
  void action_button(std::string_view name, const char* label = nullptr, float width = 0) const {
    const Action& action = action_named(name);
    const std::string tooltip = std::string(action.help) + " (" + action.key_name + ")";
    if (ui.button(action.name, label != nullptr ? label : action.label, tooltip.c_str(), width)) {
      action.perform(run, status, choices);
    }
  }
};

}  // namespace polyglow
