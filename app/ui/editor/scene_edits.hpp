// The editor's changes that take more than one key.
#pragma once

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/io/scene/scene_document.hpp"
#include "app/ui/editor/scene_preview.hpp"

namespace polyglow {

/// The lists of a scene whose entries have a place in the picture.
enum class SceneList : std::uint8_t { component, field, obstacle };
inline constexpr std::array<std::string_view, 3> scene_list_names{"component", "field", "obstacle"};

/// One entry of those lists.
struct SceneItem {
  SceneList list = SceneList::component;
  std::size_t index = 0;

  [[nodiscard]] std::string list_name() const {
    return std::string(scene_list_names.at(static_cast<std::size_t>(list)));
  }
  /// Returns the path of one of its keys.
  [[nodiscard]] std::string key(std::string_view name) const {
    return fmt::format("{}[{}].{}", list_name(), index, name);
  }
  /// Scripts know its controls by this, as in "component 2".
  [[nodiscard]] std::string control() const { return fmt::format("{} {}", list_name(), index + 1); }

  bool operator==(const SceneItem&) const = default;
};

enum class OrbitKind : std::uint8_t { none, circular, pericentre, elements };

std::vector<SceneItem> items_of(const SceneDocument& scene);
/// Returns its name, or else its model or its file.
std::string title_of(const SceneDocument& scene, SceneItem item);
OrbitKind orbit_kind(const SceneDocument& scene, SceneItem item);

// Each of the functions below takes the preview of the scene as it is before the change. Those that add an
// item return it.

/// The component gets about the mass and the size of the first, and a place beside the others. A scene that
/// takes a snapshot as its input gets that as its first component. Throws InputError if the scene cannot have
/// another.
SceneItem add_component(SceneDocument& scene, const ScenePreview& preview, Model model,
                        const std::filesystem::path& file = {});
SceneItem add_field(SceneDocument& scene, const ScenePreview& preview, FieldModel model);
SceneItem add_obstacle(SceneDocument& scene, const ScenePreview& preview, Shape shape);
SceneItem duplicate_item(SceneDocument& scene, const ScenePreview& preview, SceneItem item);
/// Whatever orbits the item keeps its position and its velocity.
void remove_item(SceneDocument& scene, const ScenePreview& preview, SceneItem item);
/// Gives a component that kind of orbit, from about where it is.
void set_orbit(SceneDocument& scene, const ScenePreview& preview, std::size_t component, OrbitKind kind);

/// Writes a run's settings and external forces into its scene, where they differ from what that asks for.
void take_physics(SceneDocument& scene, const Parameters& parameters, const InputUnits& units,
                  double own_constant);

/// Rounds a place to the power of ten below `precision`, so that the scene's text stays short.
glm::dvec3 rounded_to(glm::dvec3 place, double precision);

}  // namespace polyglow
