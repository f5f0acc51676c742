// Scenes in TOML. docs/scenes.md describes them.
#pragma once

#include "app/io/formats/loaded.hpp"
#include "compute/model/generators/scenes.hpp"

namespace polyglow {

/// A change of meaning takes a new version, and the reader keeps every earlier one.
inline constexpr int scene_version = 1;

struct SceneText {
  std::string text;
  std::filesystem::path folder;  ///< Where the names of its files start.
  bool built_in = false;         ///< Its files are then in the program.
};

/// A scene with its files read, and its other parts still to be generated.
struct LoadedScene {
  Scene scene;
  Loaded origin;  ///< With no snapshot.
  SceneText source{};
  std::vector<std::filesystem::path>
      inputs{};  ///< What it shows, if it has no components. They are not read yet.
  std::string columns{};
};

/// By its extension, or by a line that starts a component.
bool looks_like_scene(const std::filesystem::path& path);
/// Throws InputError with the file and the line.
LoadedScene read_scene(const std::filesystem::path& path);
LoadedScene parse_scene(const SceneText& source);

inline constexpr std::array<std::string_view, 10> built_in_scenes{
    "collision",    "galaxy",   "plummer",      "cold-collapse", "figure-eight",
    "solar-system", "fountain", "tidal-stream", "rings",         "attractor"};

std::optional<LoadedScene> built_in_scene(std::string_view name);
/// The particles of a built-in scene, if there is one of that name.
std::optional<Snapshot> make_scene(std::string_view name, std::size_t count, std::uint64_t seed);

}  // namespace polyglow
