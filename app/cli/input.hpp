// From the command line's INPUT to particles.
#pragma once

#include "app/cli/options.hpp"
#include "compute/model/scenes.hpp"

namespace polyglow {

/// An input whose files have been read and checked. A scene's particles are not made until they are asked
/// for, so that one that cannot fit is refused first.
class OpenedInput {
 public:
  /// With no input it is the collision.
  explicit OpenedInput(const Options& options);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const { return loaded_.files; }
  [[nodiscard]] std::size_t count() const;
  void set_scene_count(std::size_t count) { scene_.value().count = count; }
  [[nodiscard]] Preferences preferences() const;

  Loaded take() &&;

 private:
  std::string name_;
  Loaded loaded_;
  std::optional<Scene> scene_;
};

std::string scene_names();

/// To standard error.
void print_notes(const std::string& name, const std::vector<std::string>& notes);

}  // namespace polyglow
