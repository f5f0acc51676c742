#include "app/ui/editor/editor_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "app/ui/widgets/widgets.hpp"
#include "app/ui/widgets/wording.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

/// Returns nothing for an item that has no place, or that the preview does not have yet.
std::optional<glm::dvec3> centre_of(const ScenePreview& preview, SceneItem item) {
  const ExternalForces& external = preview.scene.preferences.external_forces;
  if (item.list == SceneList::component && item.index < preview.parts.size())
    return preview.parts[item.index].placement.position;
  if (item.list == SceneList::obstacle && item.index < external.obstacles.size())
    return external.obstacles[item.index].position;
  if (item.list == SceneList::field && item.index < external.fields.size() &&
      external.fields[item.index].model != FieldModel::uniform)
    return external.fields[item.index].position;
  return std::nullopt;
}

std::optional<Handles> handles_of(const PictureSpace& space, const ScenePreview& preview, SceneItem item,
                                  float em) {
  const auto centre = centre_of(preview, item);
  if (!centre) return std::nullopt;
  unsigned rings =
      item.list == SceneList::component && preview.scene.parts[item.index].model != Model::point ? 7 : 0;
  if (item.list == SceneList::field) {
    ExternalField field = preview.scene.preferences.external_forces.fields[item.index];
    rings = std::ranges::count(properties_of(field), "angle", &Property::key) > 0 ? 4 : 0;
  }
  return Handles(space, *centre, rings, em);
}

std::optional<SceneItem> item_at(const PictureSpace& space, glm::vec2 pixel, float reach,
                                 const SceneDocument& scene, const ScenePreview& preview) {
  std::optional<SceneItem> nearest;
  for (const SceneItem item : items_of(scene)) {
    const auto centre = centre_of(preview, item);
    const auto seen = centre ? space.pixel_of(*centre) : std::nullopt;
    if (!seen || glm::distance(*seen, pixel) >= reach) continue;
    reach = glm::distance(*seen, pixel);
    nearest = item;
  }
  return nearest;
}

Camera framing(const ScenePreview& preview, glm::dquat orientation, double aspect) {
  const std::vector<glm::dvec3> points = preview.outline();
  glm::dvec3 low(points.empty() ? 0 : HUGE_VAL);
  glm::dvec3 high = -low;
  for (const glm::dvec3 point : points) {
    low = glm::min(low, point);
    high = glm::max(high, point);
  }
  const double size = glm::distance(low, high);
  return {(low + high) / 2.0, 1.25 * Camera::focal_length * (size > 0 ? size : 2) / std::min(aspect, 1.0),
          orientation};
}

/// Draws a grid in the plane z = 0, and says how wide its squares are.
void draw_plane(const PictureSpace& space, const InputUnits& units, float em) {
  constexpr int half = 8;
  const double spacing = round_down_to_125(space.camera.span() / 5);
  const glm::dvec3 middle(glm::round(glm::dvec2(space.camera.target) / spacing) * spacing, 0);
  for (int line = -half; line <= half; ++line) {
    for (const int axis : {0, 1}) {
      std::vector<glm::dvec3> points(2 * half + 1, middle);
      for (int k = 0; glm::dvec3 & point : points) {
        point[axis] += line * spacing;
        point[1 - axis] += (k++ - half) * spacing;
      }
      space.draw_path(points, IM_COL32(120, 135, 175, std::abs(points[0][axis]) < spacing / 2 ? 90 : 36), 1);
    }
  }
  const DisplayUnit length = display_unit(units, Dimension::length);
  draw_caption(
      glm::vec2(space.area.corner) + glm::vec2(1.2F * em, static_cast<float>(space.area.size.y) - 2 * em),
      fmt::format("The squares are {} wide, in the plane z = 0",
                  format_quantity(spacing * length.factor, length.name)),
      colours::faint);
}

ImU32 ink_of(const ScenePreview& preview, std::size_t part, float alpha) {
  constexpr std::array<glm::vec3, 4> usual{
      {{0.17F, 0.38F, 1.0F}, {1.0F, 0.33F, 0.12F}, {0.75F, 0.35F, 1.0F}, {0.15F, 0.8F, 0.7F}}};
  const glm::vec3 own = preview.scene.setting.view_settings.colours.at(part);
  ImVec4 colour = display_colour(own == glm::vec3(0) ? usual.at(part % usual.size()) : own);
  colour.w = alpha;
  return ImGui::ColorConvertFloat4ToU32(colour);
}

void draw_component(const PictureSpace& space, const ScenePreview& preview, std::size_t index, float em) {
  ImDrawList& list = *ImGui::GetBackgroundDrawList();
  const PreviewPart& part = preview.parts[index];
  const glm::dmat3& rotation = preview.scene.parts[index].rotation;
  const std::array inks{ink_of(preview, index, 0.55F), ink_of(preview, index, 0.2F)};
  const float side = em / 11;
  // ImGui draws on one core, so many components share the particles.
  const std::size_t stride = 1 + preview.parts.size() / 8;
  for (std::size_t row = 0; row < part.sample->size(); row += stride) {
    const Particle& particle = (*part.sample)[row];
    if (const auto pixel = space.pixel_of(part.placement.position + rotation * particle.position))
      list.AddRectFilled({pixel->x, pixel->y}, {pixel->x + side, pixel->y + side},
                         inks.at(particle.component.type == ParticleType::halo ? 1 : 0));
  }
  space.draw_path(part.path, ink_of(preview, index, 0.9F), em / 10);
}

void draw_outlines(const PictureSpace& space, const ExternalForces& external) {
  const auto ellipse = [&](glm::dvec3 centre, glm::dvec3 first, glm::dvec3 second) {
    std::vector<glm::dvec3> points;
    for (int step = 0; step <= 72; ++step)
      points.push_back(centre + std::cos(glm::radians(5.0 * step)) * first +
                       std::sin(glm::radians(5.0 * step)) * second);
    space.draw_path(points, colours::grey, 1);
  };
  for (const ExternalField& field : external.fields) {
    const glm::dvec3 along(std::cos(field.radians_at(0)), std::sin(field.radians_at(0)), 0);
    const double across =
        field.model == FieldModel::bar ? field.width + field.height : field.radius * field.axes.y;
    ellipse(field.position, along * (field.radius * field.axes.x), glm::dvec3(-along.y, along.x, 0) * across);
  }
  for (const Obstacle& obstacle : external.obstacles) {
    const bool sphere = obstacle.shape == Shape::sphere;
    const Camera facing{.orientation = sphere ? space.camera.orientation
                                              : orientation_from(glm::normalize(obstacle.normal), {0, 0, 1})};
    const double radius = sphere ? obstacle.radius : space.camera.span() / 3;
    ellipse(obstacle.position, radius * facing.right(), radius * facing.up());
  }
}

}  // namespace

std::optional<SceneDocument> EditorView::take_input(const Input& input, Area room, float em,
                                                    const SceneDocument& scene, const ScenePreview& preview,
                                                    std::optional<SceneItem>& chosen) {
  const PictureSpace space{camera_, room};
  if (!input.drag) grip_.reset();
  if (input.drag && std::exchange(drag_number_, input.drag->number) != input.drag->number)
    take_hold(space, input.drag->start, em, scene, preview, chosen);
  if (grip_) {
    SceneDocument moved = dragged(*input.drag);
    if (input.drag->ended) grip_.reset();
    return moved;
  }
  if (const auto clicked =
          input.click ? item_at(space, *input.click, 2.5F * em, scene, preview) : std::nullopt) {
    chosen = clicked;
    if (input.double_click) camera_.target = *centre_of(preview, *clicked);
  }
  const glm::dvec2 to_heights = glm::dvec2(1, -1) / room.size.y;
  camera_.orbit(input.orbit * to_heights);
  camera_.pan(input.pan * to_heights);
  camera_.zoom(input.zoom);
  camera_.distance = std::clamp(camera_.distance, 1e-8 * preview.size(), 1e6 * preview.size());
  return std::nullopt;
}

/// The handles of the chosen item come first, and then the centre of any other.
void EditorView::take_hold(const PictureSpace& space, glm::vec2 pixel, float em, const SceneDocument& scene,
                           const ScenePreview& preview, std::optional<SceneItem>& chosen) {
  grip_.reset();
  for (const std::optional<SceneItem>& item : {chosen, item_at(space, pixel, 0.8F * em, scene, preview)}) {
    const std::optional<Handles> handles = item ? handles_of(space, preview, *item, em) : std::nullopt;
    const std::optional<Handle> handle = handles ? handles->handle_at(pixel) : std::nullopt;
    if (!handle) continue;
    const glm::dmat3 rotation =
        item->list == SceneList::component ? preview.scene.parts[item->index].rotation : glm::dmat3(1);
    grip_ = {*item, item == chosen ? *handle : Handle(), *handles, scene, glm::quat_cast(rotation)};
    chosen = item;
    return;
  }
}

SceneDocument EditorView::dragged(const Drag& drag) const {
  const auto& [item, handle, handles, before, rotation] = *grip_;
  SceneDocument scene = before;
  if (handle.kind != Handle::Kind::ring) {
    const glm::dvec3 start = scene.get<glm::dvec3>(item.key("position")).value_or(glm::dvec3(0));
    const glm::dvec3 shift = handles.shift(handle, drag);
    // A coordinate that the drag does not change keeps all its digits.
    scene.set(item.key("position"),
              glm::mix(rounded_to(start + shift, 2 * handles.precision()), start,
                       glm::lessThan(glm::abs(shift), glm::dvec3(handles.precision() / 100))));
  } else if (item.list == SceneList::field) {
    scene.set(
        item.key("angle"),
        std::remainder(scene.get<double>(item.key("angle")).value_or(0) + handles.turn(handle, drag), 360));
  } else {
    glm::dquat turned =
        glm::angleAxis(glm::radians(handles.turn(handle, drag)), glm::dmat3(1)[handle.axis]) * rotation;
    if (turned.w < 0) turned = -turned;
    scene.set(item.key("rotation.axis"), rounded_to(glm::axis(turned), 2e-4));
    scene.set(item.key("rotation.degrees"), std::round(100 * glm::degrees(glm::angle(turned))) / 100);
  }
  return scene;
}

void EditorView::draw(const ViewContext& context, Area room, const SceneDocument& scene,
                      const ScenePreview& preview, const std::optional<SceneItem>& chosen) {
  const float em = context.ui.em();
  if (std::exchange(reframing_, false))
    camera_ = framing(preview, camera_.orientation, room.size.x / room.size.y);
  const PictureSpace space{camera_, room};
  const bool placed = !preview.parts.empty();
  draw_caption(glm::vec2(room.corner) + glm::vec2(1.2F, 1) * em,
               placed ? "The scene at its start, with the paths of its components"
                      : "This scene has nothing to place. Start shows it.",
               colours::text);
  if (!placed) return;
  draw_plane(space, {preview.scene.setting.units}, em);
  draw_outlines(space, preview.scene.preferences.external_forces);
  for (std::size_t part = 0; part < preview.parts.size(); ++part) draw_component(space, preview, part, em);
  std::vector<Annotation> names;
  for (const SceneItem item : items_of(scene)) {
    const auto centre = centre_of(preview, item);
    const auto pixel = centre ? space.pixel_of(*centre) : std::nullopt;
    if (!pixel || !room.contains(*pixel)) continue;
    ImGui::GetBackgroundDrawList()->AddCircle({pixel->x, pixel->y}, em / 4, colours::text);
    context.ui.name_place(item.control() + " centre", *pixel);
    names.insert(item == chosen ? names.begin() : names.end(),
                 {space.place_of(*pixel), {}, {0.9F, 0.92F, 0.96F}, title_of(scene, item), true});
  }
  if (const auto handles = chosen ? handles_of(space, preview, *chosen, em) : std::nullopt)
    handles->draw(context.ui, grip_ ? std::optional(grip_->handle) : std::nullopt);
  draw_items(*ImGui::GetBackgroundDrawList(), room.corner, annotation_items(names, room.size, em));
}

}  // namespace polyglow
