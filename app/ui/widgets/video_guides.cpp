#include "app/ui/widgets/video_guides.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "app/engine/frames/camera/camera_path.hpp"

namespace polyglow {
namespace {

std::vector<glm::dvec3> eyes_along(std::span<const Keyframe> path) {
  constexpr int points = 240;
  std::vector<glm::dvec3> eyes;
  for (int point = 0; point <= points; ++point)
    eyes.push_back(camera_on_path(path, std::lerp(path.front().seconds, path.back().seconds,
                                                  static_cast<double>(point) / points))
                       .eye());
  return eyes;
}

}  // namespace

void draw_frame_guide(Area picture) {
  ImDrawList& list = *ImGui::GetBackgroundDrawList();
  const glm::vec2 low = picture.corner;
  const glm::vec2 high = picture.corner + picture.size;
  list.AddRect({low.x, low.y}, {high.x, high.y}, colours::faint);
  for (const float third : {1 / 3.0F, 2 / 3.0F}) {
    const glm::vec2 at = glm::round(glm::mix(low, high, third));
    list.AddLine({at.x, low.y}, {at.x, high.y}, IM_COL32(255, 255, 255, 40));
    list.AddLine({low.x, at.y}, {high.x, at.y}, IM_COL32(255, 255, 255, 40));
  }
}

void draw_camera_path(const PictureSpace& space, std::span<const Keyframe> path) {
  if (path.empty()) return;
  const float em = ImGui::GetFontSize();
  // What passes close to the eye would only streak across the picture.
  const auto is_near = [&](glm::dvec3 point) {
    return glm::distance(point, space.camera.eye()) < 0.2 * space.camera.distance;
  };
  std::vector<glm::dvec3> eyes = eyes_along(path);
  std::ranges::replace_if(eyes, is_near, glm::dvec3(NAN));
  space.draw_path(eyes, colours::amber, em / 9);
  for (std::size_t key = 0; key < path.size(); ++key) {
    const Camera camera = camera_of(path[key]);
    const auto pixel = space.pixel_of(camera.eye());
    if (!pixel || is_near(camera.eye())) continue;
    space.draw_path(std::array{camera.eye(), camera.target}, IM_COL32(245, 184, 92, 70), 1);
    ImGui::GetBackgroundDrawList()->AddCircleFilled({pixel->x, pixel->y}, em / 4, colours::amber);
    draw_caption(*pixel + glm::vec2(0.4F, -1.2F) * em, fmt::format("{}: {:g} s", key + 1, path[key].seconds),
                 colours::amber);
  }
}

Camera overview_of(std::span<const Keyframe> path, const Camera& present, double aspect) {
  std::vector<glm::dvec3> points = eyes_along(path);
  for (const Keyframe& key : path) points.push_back(key.target);
  glm::dvec3 low = points.front();
  glm::dvec3 high = low;
  for (const glm::dvec3 point : points) {
    low = glm::min(low, point);
    high = glm::max(high, point);
  }
  Camera camera{(low + high) / 2.0,
                1.4 * Camera::focal_length * glm::distance(low, high) / std::min(aspect, 1.0),
                present.orientation};
  // From the present direction, the last keyframe would hide what it looks at.
  camera.orbit({0.2, -0.1});
  return camera;
}

}  // namespace polyglow
