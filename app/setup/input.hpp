// From INPUT to particles.
#pragma once

#include "app/io/scene/scene_file.hpp"
#include "app/setup/options.hpp"

namespace polyglow {

/// An input whose files have been read and checked. A scene's particles are not made until they are asked
/// for, so that one that cannot fit is refused first.
class OpenedInput {
 public:
  /// With no input it is the collision.
  explicit OpenedInput(const Options& options);
  /// Of particles that were checked elsewhere.
  OpenedInput(std::string name, Snapshot snapshot);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return loaded_.files; }
  /// Empty for a scene with components.
  [[nodiscard]] const Snapshot& snapshot() const { return loaded_.snapshot; }
  /// Text that differs if the input asks for other physics.
  [[nodiscard]] std::string physics_fingerprint() const;
  [[nodiscard]] std::size_t count() const;
  [[nodiscard]] std::size_t massive_count() const;
  void set_scene_count(std::size_t count) { scene_.value().count = count; }
  [[nodiscard]] Preferences preferences() const { return preferences_; }
  /// What a scene gives as it would be given by --G.
  [[nodiscard]] std::optional<double> gravitational_constant() const { return gravitational_constant_; }
  /// Snapshots to play, or none. The first is the input.
  [[nodiscard]] const std::vector<std::filesystem::path>& series() const { return series_; }
  /// Makes a series of its one snapshot.
  void play_alone();
  [[nodiscard]] const ReadOptions& reading() const { return reading_; }
  /// A scene that gives this input again.
  [[nodiscard]] SceneText source() const;

  Loaded take() &&;

 private:
  void open_snapshots(std::vector<std::filesystem::path> paths, const std::optional<LoadedScene>& scene);

  std::string name_;
  std::filesystem::path first_path_;  ///< Of its snapshots.
  Loaded loaded_;
  std::optional<Scene> scene_;
  ReadOptions reading_;
  bool isolated_ = false;
  Preferences preferences_;
  std::optional<double> gravitational_constant_;
  std::vector<std::filesystem::path> series_;
  SceneText source_;
};

/// Readies a snapshot of a series, so that all are labelled as the first is.
void prepare_for_playing(Snapshot& snapshot);

std::string scene_names();

}  // namespace polyglow
