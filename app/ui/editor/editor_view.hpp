#pragma once

#include <cstdint>
#include <optional>

#include "app/ui/editor/handles.hpp"
#include "app/ui/editor/scene_edits.hpp"
#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// The editor's picture of a scene: its camera, a sample of each component with its path, and the handles of
/// the chosen item. Only the main thread calls it.
class EditorView {
 public:
  /// Makes the camera frame the next preview that it is given.
  void reframe() { reframing_ = true; }
  /// Turns the camera to look from that direction, with +z or else +y up.
  void look_from(glm::dvec3 from) { camera_.orientation = orientation_from(from, {0, 0, 1}); }

  /// Moves the camera, chooses an item, or drags one. During a drag it returns the scene as the drag leaves
  /// it.
  std::optional<SceneDocument> take_input(const Input& input, Area room, float em, const SceneDocument& scene,
                                          const ScenePreview& preview, std::optional<SceneItem>& chosen);
  [[nodiscard]] bool dragging() const { return grip_.has_value(); }

  void draw(const ViewContext& context, Area room, const SceneDocument& scene, const ScenePreview& preview,
            const std::optional<SceneItem>& chosen);

 private:
  /// A handle that is being dragged, and how things were when it was taken.
  struct Grip {
    SceneItem item;
    Handle handle;
    Handles handles;
    SceneDocument scene;
    glm::dquat rotation;
  };

  void take_hold(const PictureSpace& space, glm::vec2 pixel, float em, const SceneDocument& scene,
                 const ScenePreview& preview, std::optional<SceneItem>& chosen);
  [[nodiscard]] SceneDocument dragged(const Drag& drag) const;

  Camera camera_{.orientation = orientation_from({0.35, -0.7, 0.62}, {0, 0, 1})};
  bool reframing_ = true;
  std::uint64_t drag_number_ = 0;
  std::optional<Grip> grip_;
};

}  // namespace polyglow
