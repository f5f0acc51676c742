#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "app/ui/widgets/picture_space.hpp"
#include "app/ui/window/input_tracker.hpp"
#include "app/ui/window/interface.hpp"

namespace polyglow {

/// What a drag has hold of.
struct Handle {
  enum class Kind : std::uint8_t { centre, arrow, ring };

  Kind kind = Kind::centre;
  int axis = 0;
};

/// The handles about an item in the editor's picture: its centre moves it across the picture, an arrow moves
/// it along an axis, and a ring turns it about one.
class Handles {
 public:
  /// `rings` has a bit for each axis about which the item can turn. `em` is the height of text.
  Handles(const PictureSpace& space, glm::dvec3 centre, unsigned rings, float em);

  void draw(Interface& ui, const std::optional<Handle>& held) const;
  [[nodiscard]] std::optional<Handle> handle_at(glm::vec2 pixel) const;

  /// Returns how far a drag of the centre or of an arrow moves the item.
  [[nodiscard]] glm::dvec3 shift(Handle handle, const Drag& drag) const;
  /// Returns the whole degrees by which a drag of a ring turns it.
  [[nodiscard]] double turn(Handle handle, const Drag& drag) const;
  /// The length that a pixel covers there.
  [[nodiscard]] double precision() const { return space_.length_of_pixel(centre_); }

 private:
  struct Outline {
    Handle handle;
    std::vector<glm::vec2> pixels;
    glm::vec2 grip;  ///< It is clear of the other handles.
  };

  PictureSpace space_;
  glm::dvec3 centre_;
  float em_;
  std::vector<Outline> outlines_;  ///< The centre's is first. There are none if it is behind the camera.
};

}  // namespace polyglow
