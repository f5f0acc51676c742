// Opens a run's input, which is a snapshot, a series of snapshots, a checkpoint or a scene.
#pragma once

#include "app/io/scene/scene_file.hpp"
#include "app/setup/options.hpp"

namespace polyglow {

/// An input whose files have been read and checked. A scene's particles are not made until they are asked
/// for, so that one that cannot fit is refused first.
class OpenedInput {
 public:
  /// Opens the input that the options name, or the built-in collision if they name none. Each of the ranks
  /// reads or makes only its slice, so all calls are collective. The first snapshot of a series is read
  /// whole.
  explicit OpenedInput(const Options& options, Communicator& ranks = one_rank());
  /// Wraps particles that the caller has already checked.
  OpenedInput(std::string name, Snapshot snapshot, const BoxRequest& box = {});

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return loaded_.files; }
  /// The snapshot is empty for a scene with components, whose particles take() generates.
  [[nodiscard]] const Snapshot& snapshot() const { return loaded_.snapshot; }
  [[nodiscard]] bool is_generated() const { return scene_.has_value(); }
  /// Returns text that differs between inputs that ask for different physics.
  [[nodiscard]] std::string physics_fingerprint() const;
  [[nodiscard]] std::size_t count() const;
  [[nodiscard]] std::size_t massive_count() const;
  void set_scene_count(std::size_t count) { scene_.value().count = count; }
  /// Returns the physics that the input asks for. It has G only if a scene overrides that of its particles.
  [[nodiscard]] Preferences preferences() const { return preferences_; }
  [[nodiscard]] InputUnits units() const;
  /// Returns a scene's end and the times of its snapshots. Its time step is among the preferences.
  [[nodiscard]] const RunTimes& times() const { return times_; }
  void set_times(RunTimes times) { times_ = std::move(times); }
  /// Returns the snapshots to play, of which snapshot() is the first. It is empty if the input is to be
  /// simulated.
  [[nodiscard]] const std::vector<std::filesystem::path>& series() const { return series_; }
  /// Gives a cosmological snapshot what a comoving run needs and its particles show, with a note.
  void infer_box();
  /// Returns why a cosmological snapshot cannot be evolved under that G, or else its own, as a clause with
  /// the remedy. It is empty for any other input.
  [[nodiscard]] std::string obstacle_to_evolving(std::optional<double> gravitational_constant) const;
  /// Turns a single snapshot into a series of one, so that it is shown and not simulated.
  void play_alone();
  [[nodiscard]] const ReadOptions& reading() const { return reading_; }
  /// Returns the text of a scene that opens this same input.
  [[nodiscard]] SceneText source() const;

  /// Hands over the particles, and generates them first if the input is a scene.
  Loaded take() &&;

 private:
  void open_snapshots(std::vector<std::filesystem::path> paths, const std::optional<LoadedScene>& scene);
  void apply_box();
  void take_time_step(Preferences& scenes) const;

  Communicator* ranks_ = &one_rank();
  std::string name_;
  std::filesystem::path first_path_;  ///< It is the path of the first snapshot.
  Loaded loaded_;
  std::optional<Scene> scene_;
  ReadOptions reading_;
  bool isolated_ = false;
  BoxRequest box_;
  Preferences preferences_;
  RunTimes times_;
  std::vector<std::filesystem::path> series_;
  SceneText source_;
};

/// Prepares a snapshot of a series. It drops what a run stored in it, and makes cosmological velocities
/// peculiar.
void prepare_for_playing(Snapshot& snapshot);

/// Returns the names of the built-in scenes, with commas between them.
std::string scene_names();

}  // namespace polyglow
