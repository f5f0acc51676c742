#include "render/camera.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace polyglow {
namespace {

struct Extent {
  double middle;
  double half;
};

/// Returns the range of the points along a direction, without the fraction `trim` of them at each end.
Extent extent(std::span<const glm::dvec3> points, glm::dvec3 direction, double trim) {
  std::vector<double> values;
  for (const glm::dvec3& point : points) values.push_back(glm::dot(point, direction));
  std::sort(values.begin(), values.end());
  const auto skipped = static_cast<std::size_t>(trim * static_cast<double>(values.size()));
  const double low = values[skipped];
  const double high = values[values.size() - 1 - skipped];
  return {(low + high) / 2, (high - low) / 2};
}

constexpr double outliers = 0.02;

/// Returns the eigenvector with the largest eigenvalue, by power iteration. The matrix must be symmetric with
/// no negative eigenvalue, and `guess` must not be perpendicular to the answer.
glm::dvec3 main_axis(glm::dmat3 matrix, glm::dvec3 guess) {
  for (int squaring = 0; squaring < 12; ++squaring) {
    const double trace = matrix[0][0] + matrix[1][1] + matrix[2][2];
    if (!(trace > 0)) break;
    matrix = (matrix / trace) * (matrix / trace);
  }
  const glm::dvec3 axis = matrix * guess;
  return glm::normalize(glm::length(axis) > 1e-12 ? axis : guess);
}

}  // namespace

std::optional<glm::dvec2> Camera::place_of(glm::dvec3 point) const {
  const glm::dvec3 offset = point - eye();
  const double depth = orthographic ? distance : glm::dot(offset, forward());
  if (depth < 0.02 * distance) return std::nullopt;
  return glm::dvec2(glm::dot(offset, right()), glm::dot(offset, up())) * (focal_length / depth);
}

void Camera::orbit(glm::dvec2 drag) {
  const double length = glm::length(drag);
  if (length == 0) return;
  orientation =
      glm::normalize(orientation * glm::angleAxis(3 * length, glm::dvec3(drag.y, -drag.x, 0) / length));
}

void Camera::pan(glm::dvec2 drag) {
  target -= (drag.x * right() + drag.y * up()) * span();
}

void Camera::zoom(double notches) {
  distance *= std::pow(0.87, notches);
}

glm::dquat choose_orientation(std::span<const glm::dvec3> points) {
  // Simulations put their planes along the axes, and a choice among three does not flip with sampling noise.
  const glm::dmat3 axes(1);
  glm::dvec3 size{0};
  for (int axis = 0; axis < 3; ++axis) size[axis] = extent(points, axes[axis], outliers).half;
  int normal = 2;
  for (const int axis : {1, 0}) {
    if (size[axis] < 0.7 * size[normal]) normal = axis;
  }
  const int first = (normal + 1) % 3;
  const int second = (normal + 2) % 3;
  const glm::dvec3 right = axes[size[second] > 1.4 * size[first] ? second : first];
  const glm::dquat square = glm::quat_cast(glm::dmat3(right, glm::cross(axes[normal], right), axes[normal]));
  return square * glm::angleAxis(glm::radians(25.0), glm::dvec3(1, 0, 0));
}

glm::dquat face_on(std::span<const glm::dvec3> points, glm::dvec3 spin) {
  glm::dvec3 centre{0};
  for (const glm::dvec3& point : points) centre += point / static_cast<double>(points.size());
  glm::dmat3 shape(0);
  for (const glm::dvec3& point : points) shape += glm::outerProduct(point - centre, point - centre);
  const double trace = shape[0][0] + shape[1][1] + shape[2][2];
  // Points on a line are thinnest in many directions, and the spin chooses among them.
  const glm::dvec3 normal = main_axis(
      glm::dmat3(trace) - shape, glm::length(spin) > 0 ? glm::normalize(spin) : glm::dvec3(1e-5, 2e-5, 1));
  return orientation_from(normal, glm::cross(normal, main_axis(shape, {1, 1e-5, 2e-5})));
}

glm::dquat edge_on(glm::dquat face) {
  return face * glm::angleAxis(glm::radians(90.0), glm::dvec3(1, 0, 0));
}

glm::dquat orientation_from(glm::dvec3 from, glm::dvec3 up) {
  const glm::dvec3 back = glm::normalize(from);
  for (const glm::dvec3 other : {glm::dvec3(0, 1, 0), glm::dvec3(1, 0, 0)}) {
    if (glm::length(glm::cross(up, back)) < 1e-6) up = other;
  }
  return glm::quatLookAtRH(-back, up);
}

Camera frame_points(std::span<const glm::dvec3> points, glm::dquat orientation, double aspect) {
  Camera camera{.orientation = orientation};
  const Extent across = extent(points, camera.right(), outliers);
  const Extent upward = extent(points, camera.up(), outliers);
  const Extent deep = extent(points, camera.forward(), outliers);
  camera.target =
      across.middle * camera.right() + upward.middle * camera.up() + deep.middle * camera.forward();
  const double half_height = std::max({1.35 * across.half / aspect, 1.5 * upward.half, 0.5 * deep.half});
  camera.distance = half_height > 0 ? 2 * half_height * Camera::focal_length + deep.half / 2 : 1;
  return camera;
}

}  // namespace polyglow
