// The names of groups and bodies, and where they stand in a picture.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "app/engine/frames/view.hpp"

namespace polyglow {

/// Returns the name that the input gives a component's group, with the type if the group has several. Failing
/// that it is, for example, "disk 2", or only "disk" if the system has one group.
std::string component_title(std::size_t component, const ViewSettings& view_settings, const Palette& palette);

/// Returns the name of a particle's group if it is alone there, and otherwise a name with its id.
std::string particle_title(const Particle& particle, const ViewSettings& view_settings,
                           const Palette& palette);

/// The particles from which the places of a system's labels are found.
class LabelAnchors {
 public:
  /// Collective. Each of a few bodies has a label. Otherwise each group has one, at the middle of the
  /// particles that start in its middle.
  LabelAnchors(const Snapshot& input, const Palette& palette);

  /// They are sorted.
  [[nodiscard]] const std::vector<std::size_t>& indices() const { return indices_; }
  /// `readings` are those of the particles that indices() lists.
  [[nodiscard]] std::vector<Label> labels(const Readings& readings) const;

 private:
  std::vector<std::size_t> indices_;
  std::vector<std::pair<std::string, std::vector<std::size_t>>> members_;
};

}  // namespace polyglow
