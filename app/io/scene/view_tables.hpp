// The tables of a scene that say how it is shown: [camera], [look] and [[keyframe]].
#pragma once

#include "app/io/scene/toml_table.hpp"
#include "compute/model/snapshot.hpp"

namespace polyglow {

void read_view_settings(const TomlTable& top, ViewSettings& view_settings);
/// The key `colour` in linear RGB, or black if there is none.
glm::dvec3 read_colour(const TomlTable& table);

/// TOML that read_view_settings() reads back. The colours of groups are their components'.
std::string view_settings_tables(const ViewSettings& view_settings);

}  // namespace polyglow
