#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/ui/widgets/widgets.hpp"
#include "app/ui/window/view_context.hpp"
#include "app/ui/window/waking_task.hpp"

namespace polyglow {

/// The names and the usual ranges of the other fields of the window's input. They are read on another thread,
/// when a panel first needs them. Only the main thread calls it.
class FieldCatalogue {
 public:
  /// Draws a list to choose a field from, or says why there is none. An empty `name` becomes the first
  /// field's. Returns the field's usual range if `name` has changed.
  std::optional<glm::dvec2> choose(const ViewContext& context, const Row& row, std::string& name);

 private:
  struct Contents {
    std::vector<std::string> names;
    std::vector<glm::dvec2> ranges;
    std::string failure;
  };

  std::shared_ptr<const FileFields> source_;
  WakingTask<Contents> reading_;
  Contents contents_;
};

}  // namespace polyglow
