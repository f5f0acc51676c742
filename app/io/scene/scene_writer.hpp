// Edits and saves the text of a scene. The comments in the text are lost, but for those at its start.
#pragma once

#include <span>

#include "app/io/scene/scene_file.hpp"

namespace polyglow {

/// Returns a scene that only names these snapshots as its input.
SceneText scene_around(std::span<const std::filesystem::path> inputs, const std::string& columns);

SceneText with_count(const SceneText& source, std::size_t count, std::uint64_t seed);

/// Saves `source` with this view and these parameters in place of its own, where they are given. The names of
/// the scene's files are made relative to the folder of `path`.
void write_scene(const std::filesystem::path& path, const SceneText& source,
                 std::optional<ViewSettings> view_settings, const std::optional<Parameters>& parameters);

/// Returns the text with that box and cosmology.
SceneText with_box(const SceneText& source, const BoxRequest& box);

}  // namespace polyglow
