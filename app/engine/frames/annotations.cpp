#include "app/engine/frames/annotations.hpp"

#include <fmt/format.h>

#include <array>
#include <string>

#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

/// Draws one axis through the camera's target, with ticks at round values of its coordinate.
void add_axis(std::vector<Annotation>& all, const Camera& camera, int axis, const DisplayUnit& unit) {
  constexpr std::array<glm::vec3, 3> inks{{{1.0F, 0.55F, 0.5F}, {0.5F, 0.9F, 0.6F}, {0.55F, 0.7F, 1.0F}}};
  const glm::vec3 ink = inks.at(static_cast<std::size_t>(axis));
  const double middle = camera.target[axis] * unit.factor;
  const double reach = 0.38 * camera.span() * unit.factor;
  // The axes are too short to come near the eye, so every point has a place.
  const auto place_at = [&](double coordinate) {
    glm::dvec3 point = camera.target;
    point[axis] = coordinate / unit.factor;
    return glm::vec2(camera.place_of(point).value_or(glm::dvec2(0)));
  };
  const glm::vec2 start = place_at(middle - reach);
  const glm::vec2 end = place_at(middle + reach);
  if (glm::distance(start, end) < 0.05F) return;
  all.push_back({start, end, 0.6F * ink});
  all.push_back(
      {end,
       {},
       ink,
       std::string(1, static_cast<char>('x' + axis)) + (unit.name.empty() ? "" : ", " + unit.name)});
  const glm::vec2 along = glm::normalize(end - start);
  const glm::vec2 across = 0.006F * glm::vec2(-along.y, along.x);
  const double spacing = round_down_to_125(reach * 0.6 / glm::distance(start, end));
  const double first = std::ceil((middle - 0.9 * reach) / spacing);
  for (int tick = 0; tick < 12 && (first + tick) * spacing < middle + 0.85 * reach; ++tick) {
    const double value = (first + tick) * spacing;
    const glm::vec2 place = place_at(value);
    all.push_back({place - across, place + across, ink});
    if (glm::length(place) > 0.05F)
      all.push_back({place, {}, 0.8F * ink, fmt::format("{:.7g}", value + 0.0)});
  }
}

}  // namespace

std::vector<Annotation> annotations_of(const View& view, const FrameInfo& info, const InputUnits& units) {
  std::vector<Annotation> all;
  Camera camera = view.camera;
  camera.orthographic = camera.orthographic || view.colouring == Colouring::projected_density;
  for (int axis = 0; view.look.axes && axis < 3; ++axis)
    add_axis(all, camera, axis, display_unit(units, Dimension::length));
  if (!view.look.labels) return all;
  for (const Label& label : info.labels) {
    const auto place = camera.place_of(label.at.place_after(view.lead));
    if (place && !view.look.of(label.at.particle.component.index()).hidden)
      all.push_back({*place, {}, {0.9F, 0.92F, 0.96F}, label.name, true});
  }
  return all;
}

}  // namespace polyglow
