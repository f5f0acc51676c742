// The tables of a scene that say how it moves: [solver], [[field]], [[obstacle]], [nozzle] and [force].
#pragma once

#include <filesystem>

#include "app/io/scene/toml_table.hpp"
#include "compute/model/parameters.hpp"

namespace polyglow {

inline constexpr std::array<std::string_view, 5> physics_keys{"solver", "field", "obstacle", "nozzle",
                                                              "force"};

/// A force's file is named as the scene names it, and is not read.
Preferences read_physics(const TomlTable& top);

/// Reading gives the same numbers back. Automatic values are left out. `force_source` is the line that gives
/// a force's file or code.
std::string physics_tables(const Parameters& parameters, std::string_view force_source);

/// Throws InputError that names the file.
std::string read_force_code(const std::filesystem::path& path);

}  // namespace polyglow
