// Edits and saves the text of a scene. The comments in the text are lost.
#pragma once

#include <span>

#include "app/io/scene/scene_file.hpp"

namespace polyglow {

/// Returns a scene that only names these snapshots as its input.
SceneText scene_around(std::span<const std::filesystem::path> inputs, const std::string& columns);

/// Returns `source` with the count and the seed of `scene`. If `parts` is set, it also takes the components'
/// masses, sizes, positions, velocities and rotations.
SceneText edited(const SceneText& source, const Scene& scene, bool parts);

/// Saves `source` with this view, and with these parameters if there are any. The names of the scene's files
/// are made relative to the folder of `path`.
void write_scene(const std::filesystem::path& path, const SceneText& source,
                 const ViewSettings& view_settings, const std::optional<Parameters>& parameters);

/// Returns the text with that box and cosmology.
SceneText with_box(const SceneText& source, const BoxRequest& box);

}  // namespace polyglow
