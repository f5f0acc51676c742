// The tables of a scene that say how it is shown: [camera], [look] and [[keyframe]].
#pragma once

#include "app/io/toml_table.hpp"
#include "compute/model/snapshot.hpp"

namespace polyglow {

void read_staging(const TomlTable& top, Staging& staging);
/// The key `colour` in linear RGB, or black if there is none.
glm::dvec3 read_colour(const TomlTable& table);

/// TOML that read_staging() reads back. The colours of groups are their components'.
std::string staging_tables(const Staging& staging);

}  // namespace polyglow
