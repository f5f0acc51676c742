#pragma once

#include <optional>
#include <string>

#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// Tags the particles that a query accepts, among those that the picture on show has.
void request_tag(const ViewContext& context, TagQuery query, const std::string& field = {});

/// Turns a drag in the picture into a box or a sphere, and tags what is inside. Only the main thread calls
/// it.
class Selector {
 public:
  /// Takes the drag out of the input, if a tool for selecting is chosen.
  void take_drag(const ViewContext& context, Input& input, Area picture);
  /// Draws the outline of the drag in progress.
  void draw(const ViewContext& context, Area picture) const;

 private:
  std::optional<Drag> drag_;
};

}  // namespace polyglow
