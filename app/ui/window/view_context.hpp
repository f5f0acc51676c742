#pragma once

#include "app/io/user/settings_file.hpp"
#include "app/ui/capture/frame_capture.hpp"
#include "app/ui/panels/panel_context.hpp"
#include "app/ui/window/camera_rig.hpp"
#include "app/ui/window/showing.hpp"

namespace polyglow {

/// For the panels that need more than the run.
struct ViewContext : PanelContext {
  const Showing& showing;
  const std::optional<FrameRequest>& ticket;  ///< Of the picture on show.
  Settings& settings;
  CameraRig& rig;
  FrameCapture& frame_capture;
  std::optional<OpenRequest>& to_open;

  [[nodiscard]] bool plays() const { return !showing.series.empty(); }
};

}  // namespace polyglow
