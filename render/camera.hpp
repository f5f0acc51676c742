#pragma once

#include <glm/gtc/quaternion.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <optional>
#include <span>

namespace polyglow {

/// A camera that turns about the point it looks at. Lengths are in the input's units.
struct Camera {
  static constexpr double focal_length = 1.6;  ///< It is in image heights.

  glm::dvec3 target{0};
  double distance = 1;
  glm::dquat orientation{1, 0, 0, 0};
  bool orthographic = false;  ///< If it is set, everything is drawn as if at the target's distance.

  [[nodiscard]] glm::dvec3 right() const { return orientation * glm::dvec3(1, 0, 0); }
  [[nodiscard]] glm::dvec3 up() const { return orientation * glm::dvec3(0, 1, 0); }
  [[nodiscard]] glm::dvec3 forward() const { return orientation * glm::dvec3(0, 0, -1); }
  [[nodiscard]] glm::dvec3 eye() const { return target - distance * forward(); }

  /// Returns the length that the picture's height spans at the target.
  [[nodiscard]] double span() const { return distance / focal_length; }
  /// Projects a point to image heights from the centre, rightwards and upwards. Returns nothing unless the
  /// point is in front of the camera.
  [[nodiscard]] std::optional<glm::dvec2> place_of(glm::dvec3 point) const;

  /// Returns the image of a point that is drawn in a periodic box: the one nearest to the target. A side of 0
  /// means that there is no box.
  [[nodiscard]] glm::dvec3 nearest_image(glm::dvec3 point, double side) const {
    return side > 0 ? point - side * glm::round((point - target) / side) : point;
  }

  /// These two make the scene follow a drag, which is given in image heights, rightwards and upwards.
  void orbit(glm::dvec2 drag);
  void pan(glm::dvec2 drag);
  /// Positive notches move closer.
  void zoom(double notches);

  bool operator==(const Camera&) const = default;
};

/// Returns an orientation that looks obliquely at the plane in which the points mostly lie, with their long
/// axis across the picture.
glm::dquat choose_orientation(std::span<const glm::dvec3> points);

/// Returns an orientation that looks along the axis in which the points are thinnest, from the side that
/// `spin` points to, with their long axis across the picture.
glm::dquat face_on(std::span<const glm::dvec3> points, glm::dvec3 spin);
/// Turns a face-on orientation into one that looks along the plane.
glm::dquat edge_on(glm::dquat face);

/// Returns an orientation that looks from that direction. If `up` is along it, +y or +x is up instead.
glm::dquat orientation_from(glm::dvec3 from, glm::dvec3 up);

/// Returns a camera that fits all but the outermost few points into a picture `aspect` times as wide as it is
/// high.
Camera frame_points(std::span<const glm::dvec3> points, glm::dquat orientation, double aspect);

}  // namespace polyglow
