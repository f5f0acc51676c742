#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "app/ui/explore/field_catalogue.hpp"
#include "app/ui/explore/profiles_panel.hpp"

namespace polyglow {

/// The Explore tab: selections and tags, the slab, labels and axes, and profiles.
class ExplorePanel {
 public:
  /// The catalogue and the tasks outlive it.
  ExplorePanel(FieldCatalogue& fields, const std::filesystem::path& folder, BackgroundTasks& tasks)
      : fields_(fields), profiles_(folder, tasks) {}

  void begin();
  void draw(const ViewContext& context);

 private:
  void draw_range(const ViewContext& context);

  FieldCatalogue& fields_;
  ProfilesPanel profiles_;
  TagTest test_ = TagTest::speed;
  std::string field_;
  std::optional<glm::dvec2> range_;  ///< It is in the units that are shown.
};

}  // namespace polyglow
