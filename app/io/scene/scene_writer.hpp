// Scenes that are made from other scenes. Their comments are not kept.
#pragma once

#include <span>

#include "app/io/scene/scene_file.hpp"

namespace polyglow {

/// A scene that only names its input.
SceneText scene_around(std::span<const std::filesystem::path> inputs, const std::string& columns);

/// With the scene's count and seed, and with `parts` also its parts' sizes, places and turns.
SceneText edited(const SceneText& source, const Scene& scene, bool parts);

/// With this view and, if there are any, these parameters. The names of its files are made relative to its
/// new place.
void write_scene(const std::filesystem::path& path, const SceneText& source,
                 const ViewSettings& view_settings, const std::optional<Parameters>& parameters);

}  // namespace polyglow
