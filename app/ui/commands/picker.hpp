#pragma once

#include <cstdint>
#include <optional>

#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// Handles clicks on the picture. A click picks the particle there, and a double click centres the view on
/// it. The workers find the particle, so the answer comes some redraws later. Only the main thread calls it.
class Picker {
 public:
  /// `picture` is the area of the picture on show, which must exist.
  void click(const ViewContext& context, Area picture, glm::dvec2 cursor, bool recentre);
  /// Starts to move the camera once the run has answered a double click.
  void poll(const ViewContext& context);

 private:
  std::optional<std::uint64_t> awaited_;  ///< The number of the run's answer to a double click.
  glm::dvec3 clicked_point_{0};           ///< It becomes the centre if there is no particle under the cursor.
};

}  // namespace polyglow
