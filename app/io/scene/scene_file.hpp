// Scenes in TOML. docs/scenes.md describes them.
#pragma once

#include "app/io/formats/loaded.hpp"
#include "compute/model/generators/scenes.hpp"
#include "compute/model/units/given_time.hpp"

namespace polyglow {

/// A change of meaning takes a new version, and the reader keeps every earlier one.
inline constexpr int scene_version = 1;

struct SceneText {
  std::string text;
  std::filesystem::path folder;  ///< Relative names of files start from this folder.
  bool built_in = false;         ///< A built-in scene's files are embedded in the program.
};

/// A scene with its files read, and its other parts still to be generated.
struct LoadedScene {
  Scene scene;
  Loaded origin;  ///< It has the files and notes from reading, and an empty snapshot.
  SceneText source{};
  /// The snapshots that a scene with no components shows. They are not read yet.
  std::vector<std::filesystem::path> inputs{};
  std::string columns{};
  RunTimes times{};
};

/// Whether the file ends in .toml, or has a line that starts a component.
bool looks_like_scene(const std::filesystem::path& path);
/// These are collective, and each rank gets its slice of the snapshots that the scene includes. They throw an
/// InputError that names the file and the line.
LoadedScene read_scene(const std::filesystem::path& path, Communicator& ranks = one_rank());
LoadedScene parse_scene(const SceneText& source, Communicator& ranks = one_rank());

using SnapshotReader = std::function<Loaded(const std::filesystem::path&, const ReadOptions&)>;
/// Gets the particles of the components' files from `read`.
LoadedScene parse_scene(const SceneText& source, SnapshotReader read);

inline constexpr std::array<std::string_view, 13> built_in_scenes{
    "collision",    "galaxy", "plummer",   "cold-collapse", "figure-eight", "solar-system", "fountain",
    "tidal-stream", "rings",  "attractor", "cosmic-web",    "star-cluster", "milky-way"};

std::optional<LoadedScene> built_in_scene(std::string_view name, Communicator& ranks = one_rank());
/// Generates the particles of a built-in scene, if there is one of that name.
std::optional<Snapshot> make_scene(std::string_view name, std::size_t count, std::uint64_t seed);

}  // namespace polyglow
