#pragma once

#include "app/io/scene/toml_table.hpp"
#include "compute/model/generators/scene_part.hpp"

namespace polyglow {

/// Reads a [[component]] that is no box, but not its file. `index` is its place among the components.
ScenePart read_part(const TomlTable& table, std::size_t index, bool has_fields);

}  // namespace polyglow
