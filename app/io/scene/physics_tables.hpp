// The tables of a scene that give its physics: [solver], [[field]], [[obstacle]], [nozzle] and [force].
#pragma once

#include <filesystem>

#include "app/io/scene/toml_table.hpp"
#include "compute/model/parameters.hpp"

namespace polyglow {

inline constexpr std::array<std::string_view, 5> physics_keys{"solver", "field", "obstacle", "nozzle",
                                                              "force"};

/// Reads those tables from a document's top level. A force's file keeps the name that the scene gives it, and
/// is not read. A time step that has a unit is left for read_run_times().
Preferences read_physics(const TomlTable& top);
/// Reads the table [run], and a time step that has a unit.
RunTimes read_run_times(const TomlTable& top);

/// Returns TOML from which read_physics() gets exactly the same numbers. Automatic values are left out.
/// `force_source` is the line that gives a force's file or code.
std::string physics_tables(const Parameters& parameters, std::string_view force_source);

/// Reads the OpenCL C of a user's force. It throws an InputError that names the file.
std::string read_force_code(const std::filesystem::path& path);

}  // namespace polyglow
