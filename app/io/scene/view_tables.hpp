// The tables of a scene that say how it is shown: [camera], [look] and [[keyframe]].
#pragma once

#include "app/io/scene/toml_table.hpp"
#include "compute/model/snapshot.hpp"

namespace polyglow {

void read_view_settings(const TomlTable& top, ViewSettings& view_settings);
/// Returns the table's `colour` in linear RGB, or black if it has none.
glm::dvec3 read_colour(const TomlTable& table);

/// Returns TOML that read_view_settings() reads back. It leaves out the groups' colours, which a scene keeps
/// with its components.
std::string view_settings_tables(const ViewSettings& view_settings);

}  // namespace polyglow
