#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/io/user/settings_file.hpp"
#include "app/ui/capture/frame_capture.hpp"
#include "app/ui/commands/actions.hpp"
#include "app/ui/run/input_info.hpp"
#include "app/ui/run/input_opening.hpp"
#include "app/ui/view/camera_rig.hpp"
#include "app/ui/window/interface.hpp"
#include "app/ui/window/messages.hpp"

namespace polyglow {

/// Returns the input's view settings as the user has changed them, with the camera and the controls.
inline ViewSettings edited_view_settings(const InputInfo& input, const CameraRig& rig,
                                         const Choices& choices) {
  ViewSettings view_settings = input.view_settings;
  rig.save(view_settings);
  choices.save(view_settings);
  return view_settings;
}

class SceneEditor;

/// What the panels and the commands see and may change. It holds only references, which are valid on the main
/// thread until Viewer::show() returns.
struct ViewContext {
  Interface& ui;
  LiveRun& run;
  const LiveStatus& status;
  const InputInfo& input_info;
  const std::vector<std::string>& incidents;
  const std::optional<FrameRequest>& frame;  ///< It describes the picture on show, if there is one yet.
  Choices& choices;
  Settings& settings;
  CameraRig& rig;
  FrameCapture& frame_capture;
  InputOpening& opening;
  Messages& messages;
  SceneEditor& editor;
  const std::string& compiling_for;  ///< The device whose kernels are being compiled, or empty.

  /// Returns whether the input is a series of snapshots, which is played and not simulated.
  [[nodiscard]] bool plays() const { return !input_info.series.empty(); }
  [[nodiscard]] ViewSettings view_settings() const { return edited_view_settings(input_info, rig, choices); }

  /// Time stays with a recording while it lasts, and stands still in the editor.
  [[nodiscard]] bool allows(const Action& action) const {
    return !action.moves_time || !(frame_capture.recording() || choices.editing);
  }

  /// Draws a button that does what the action's key does.
  void action_button(std::string_view name, const char* label = nullptr,
                     ButtonKind kind = ButtonKind::ordinary) const {
    const Action& action = action_named(name);
    if (ui.button(action.name, label != nullptr ? label : action.label, action.tooltip().c_str(), kind))
      action.perform(run, status, choices);
  }
};

}  // namespace polyglow
