#include "app/ui/widgets/picture_space.hpp"

#include <cmath>

namespace polyglow {
namespace {

ImVec2 round_to_pixel(glm::vec2 place) {
  return {std::round(place.x), std::round(place.y)};
}

void add_caption(ImDrawList& list, glm::vec2 corner, const std::string& words, ImU32 colour) {
  list.AddText(round_to_pixel(corner + 1.0F), IM_COL32_BLACK, words.c_str());
  list.AddText(round_to_pixel(corner), colour, words.c_str());
}

}  // namespace

std::optional<glm::vec2> PictureSpace::pixel_of(glm::dvec3 point) const {
  const auto place = camera.place_of(point);
  // A point just in front of the eye is too far out for a float.
  if (!place || !(glm::length(*place) < 100)) return std::nullopt;
  return area.corner + area.size / 2.0 + *place * glm::dvec2(1, -1) * area.size.y;
}

double PictureSpace::length_of_pixel(glm::dvec3 point) const {
  const double depth =
      camera.orthographic ? camera.distance : glm::dot(point - camera.eye(), camera.forward());
  return depth / (Camera::focal_length * area.size.y);
}

glm::dvec3 PictureSpace::point_under(glm::dvec2 pixel, glm::dvec3 beside) const {
  const glm::dvec2 across = place_of(pixel) * (area.size.y * length_of_pixel(beside));
  return camera.target + camera.forward() * glm::dot(beside - camera.target, camera.forward()) +
         across.x * camera.right() + across.y * camera.up();
}

void PictureSpace::draw_path(std::span<const glm::dvec3> points, ImU32 colour, float width) const {
  ImDrawList& list = *ImGui::GetBackgroundDrawList();
  std::optional<glm::vec2> last;
  for (const glm::dvec3& point : points) {
    const auto pixel = pixel_of(point);
    if (pixel && last && glm::distance(*pixel, *last) < 2 && &point != &points.back()) continue;
    if (pixel && last) list.AddLine({last->x, last->y}, {pixel->x, pixel->y}, colour, width);
    last = pixel;
  }
}

void draw_caption(glm::vec2 corner, const std::string& words, ImU32 colour) {
  add_caption(*ImGui::GetBackgroundDrawList(), corner, words, colour);
}

void draw_items(ImDrawList& list, glm::vec2 corner, std::span<const LegendItem> items) {
  for (const LegendItem& item : items) {
    const ImU32 colour = ImGui::ColorConvertFloat4ToU32({item.ink.r, item.ink.g, item.ink.b, 1});
    const glm::vec2 start =
        corner + item.corner - glm::vec2(item.alignment * ImGui::CalcTextSize(item.words.c_str()).x, 0);
    const glm::vec2 end = start + item.size;
    if (item.is_line) {
      list.AddLine({start.x, start.y}, {end.x, end.y}, colour, 1.4F);
    } else {
      list.AddRectFilled(round_to_pixel(start), round_to_pixel(end), colour);
      add_caption(list, start, item.words, colour);
    }
  }
}

}  // namespace polyglow
