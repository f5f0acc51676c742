#include "app/ui/editor/handles.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

namespace polyglow {
namespace {

glm::dvec3 unit_along(int axis) {
  return glm::dmat3(1)[axis % 3];
}

}  // namespace

Handles::Handles(const PictureSpace& space, glm::dvec3 centre, unsigned rings, float em)
    : space_(space), centre_(centre), em_(em) {
  const auto middle = space.pixel_of(centre);
  if (!middle) return;
  const auto pixel_at = [&](glm::dvec3 offset) {
    return space.pixel_of(centre + offset * (em * precision())).value_or(*middle);
  };
  outlines_.push_back({{}, {*middle}, *middle});
  for (int axis = 0; axis < 3; ++axis) {
    const glm::vec2 tip = pixel_at(5.5 * unit_along(axis));
    // An arrow along the line of sight would move the item far for a pixel.
    if (glm::distance(tip, *middle) < 1.5F * em) continue;
    Outline& arrow = outlines_.emplace_back(Outline{{Handle::Kind::arrow, axis}, {}, tip});
    for (int part = 4; part <= 20; ++part)
      arrow.pixels.push_back(glm::mix(*middle, tip, static_cast<float>(part) / 20));
  }
  for (int axis = 0; axis < 3; ++axis) {
    if ((rings >> axis & 1U) == 0) continue;
    Outline& ring = outlines_.emplace_back(Outline{{Handle::Kind::ring, axis}, {}, {}});
    for (int degrees = 0; degrees <= 360; degrees += 5) {
      const double angle = glm::radians(static_cast<double>(degrees));
      ring.pixels.push_back(
          pixel_at(3.4 * (std::cos(angle) * unit_along(axis + 1) + std::sin(angle) * unit_along(axis + 2))));
    }
  }
  for (Outline& own : outlines_) {
    if (own.handle.kind != Handle::Kind::ring) continue;
    own.grip = std::ranges::max(own.pixels, {}, [&](glm::vec2 pixel) {
      float clearance = HUGE_VALF;
      for (const Outline& other : outlines_) {
        for (const glm::vec2 point : other.pixels)
          clearance = &other == &own ? clearance : std::min(clearance, glm::distance(pixel, point));
      }
      return clearance;
    });
  }
}

void Handles::draw(Interface& ui, const std::optional<Handle>& held) const {
  constexpr std::array inks{colours::red, colours::green, colours::blue};
  ImDrawList& list = *ImGui::GetBackgroundDrawList();
  const std::optional<Handle> lit = held ? held : handle_at({ImGui::GetMousePos().x, ImGui::GetMousePos().y});
  for (const auto& [handle, pixels, grip] : outlines_) {
    const bool hot = lit && lit->kind == handle.kind && lit->axis == handle.axis;
    const ImU32 ink = hot                                   ? IM_COL32_WHITE
                      : handle.kind == Handle::Kind::centre ? colours::amber
                                                            : inks.at(static_cast<std::size_t>(handle.axis));
    const std::string axis(1, static_cast<char>('x' + handle.axis));
    for (const glm::vec2 pixel : pixels) list.PathLineTo({pixel.x, pixel.y});
    list.PathStroke(ink, 0, em_ / (hot ? 6 : 12));
    if (handle.kind != Handle::Kind::ring) list.AddCircleFilled({grip.x, grip.y}, em_ / 3.2F, ink);
    if (handle.kind == Handle::Kind::arrow) draw_caption(grip + glm::vec2(0.45F, -0.55F) * em_, axis, ink);
    ui.name_place(handle.kind == Handle::Kind::centre
                      ? "handle centre"
                      : (handle.kind == Handle::Kind::arrow ? "handle move " : "handle turn ") + axis,
                  grip);
  }
}

std::optional<Handle> Handles::handle_at(glm::vec2 pixel) const {
  std::optional<Handle> nearest;
  float least = 0.55F * em_;
  for (const Outline& outline : outlines_) {
    for (const glm::vec2 point : outline.pixels) {
      const float distance =
          glm::distance(pixel, point) / (outline.handle.kind == Handle::Kind::centre ? 1.5F : 1);
      if (distance >= least) continue;
      least = distance;
      nearest = outline.handle;
    }
  }
  return nearest;
}

glm::dvec3 Handles::shift(Handle handle, const Drag& drag) const {
  if (handle.kind == Handle::Kind::centre)
    return space_.point_under(drag.now, centre_) - space_.point_under(drag.start, centre_);
  const glm::dvec3 along = unit_along(handle.axis) * (em_ * precision());
  const glm::dvec2 seen = space_.pixel_of(centre_ + along).value_or(glm::vec2(0)) - outlines_.front().grip;
  return along * (glm::dot(drag.now - drag.start, seen) / glm::dot(seen, seen));
}

double Handles::turn(Handle handle, const Drag& drag) const {
  const auto angle = [&](glm::dvec2 pixel) {
    return std::atan2(outlines_.front().grip.y - pixel.y, pixel.x - outlines_.front().grip.x);
  };
  // The turn looks anticlockwise from the tip of its axis.
  const double sense = glm::dot(unit_along(handle.axis), space_.camera.eye() - centre_) >= 0 ? 1 : -1;
  return std::round(sense * glm::degrees(angle(drag.now) - angle(drag.start)));
}

}  // namespace polyglow
