#pragma once

#include "app/io/settings_file.hpp"
#include "app/ui/camera_rig.hpp"
#include "app/ui/panel_context.hpp"
#include "app/ui/showing.hpp"
#include "app/ui/studio.hpp"

namespace polyglow {

/// For the panels that need more than the run.
struct ViewContext : PanelContext {
  const Showing& showing;
  const std::optional<Ticket>& ticket;  ///< Of the picture on show.
  Settings& settings;
  CameraRig& rig;
  Studio& studio;
  std::optional<OpenRequest>& to_open;

  [[nodiscard]] bool plays() const { return !showing.series.empty(); }
};

}  // namespace polyglow
