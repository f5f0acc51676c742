#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "app/io/scene/scene_file.hpp"
#include "compute/model/generators/placement.hpp"

namespace polyglow {

/// One component of a scene, as the editor shows it.
struct PreviewPart {
  PartPlacement placement;
  std::shared_ptr<const Particles> sample{};  ///< A few of its particles, before it is turned and moved.
  double size = 0;                            ///< Half of its luminous particles are within this radius.
  std::vector<glm::dvec3> path{};
};

/// How a scene starts.
struct ScenePreview {
  Scene scene{};  ///< Its files have only a sample of their particles.
  std::vector<PreviewPart> parts{};

  /// Returns points that a camera should keep in view.
  [[nodiscard]] std::vector<glm::dvec3> outline() const;
  /// A round length of about the size of the whole.
  [[nodiscard]] double size() const;
};

/// Makes previews, and keeps the files and the samples that it has made for the next. One thread at a time
/// may call it.
class PreviewMaker {
 public:
  /// Throws InputError if the scene could not start, unless that is only for a part's place on its orbit.
  ScenePreview make(const SceneText& source);

 private:
  Loaded read_sample(const std::filesystem::path& path, const ReadOptions& options);
  std::shared_ptr<const Particles> sample_of(const ScenePart& full, std::size_t count);

  std::map<std::pair<std::filesystem::path, std::string>, Loaded> files_;
  std::map<std::string, std::shared_ptr<const Particles>> samples_;
};

}  // namespace polyglow
