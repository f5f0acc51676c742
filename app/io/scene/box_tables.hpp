#pragma once

// The parts of a scene that describe a periodic or cosmological box.

#include <filesystem>

#include "app/io/formats/loaded.hpp"
#include "app/io/scene/toml_table.hpp"
#include "compute/model/generators/scenes.hpp"

namespace polyglow {

/// Reads the key `box` and the table [cosmology].
BoxRequest read_box(const TomlTable& top);

/// Collective. Reads a component of the model `box`. The name of its table, if it has one, starts from
/// `folder`, and is added to the origin's files.
ScenePart read_box_part(const TomlTable& table, const std::filesystem::path& folder, Loaded& origin,
                        Communicator& ranks);

}  // namespace polyglow
