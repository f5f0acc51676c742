#include "app/ui/explore/selector.hpp"

#include <cstdint>
#include <utility>

#include "app/ui/widgets/picture_space.hpp"
#include "app/ui/widgets/text.hpp"

namespace polyglow {
namespace {

/// Dark matter is left out only if the system has something else.
bool takes_dark_matter(const ViewContext& context) {
  const Palette& palette = *context.frame->info->palette;
  std::size_t dark = 0;
  for (std::uint8_t group = 0; group < group_count; ++group)
    dark += palette.summaries[Component{ParticleType::halo, group}.index()].count;
  return context.choices.tags_dark_matter || dark == palette.particle_count;
}

/// The sphere's centre is as deep as the particle under it, or else as the camera's target.
void tag_sphere(const ViewContext& context, const PictureSpace& space, const Drag& drag) {
  context.run.call([=, view = context.frame->view, side = context.input_info.box_side,
                    dark = takes_dark_matter(context)](ParticleSystem& system) {
    Inspector& inspector = system.inspector();
    const std::optional<std::size_t> found =
        inspector.particle_at(view, view.pixel_at(space.place_of(drag.start)));
    const glm::dvec3 beside =
        found ? view.camera.nearest_image(inspector.read({&*found, 1}).at(0).particle.position, side)
              : view.camera.target;
    const double radius = glm::distance(drag.start, drag.now) * space.length_of_pixel(beside);
    inspector.tag({TagTest::distance, {0, radius, 0, 0}, space.point_under(drag.start, beside), {}, dark},
                  view);
  });
}

}  // namespace

void request_tag(const ViewContext& context, TagQuery query, const std::string& field) {
  query.dark_matter = takes_dark_matter(context) || !field.empty();
  context.run.call([query, field, view = context.frame->view](ParticleSystem& system) mutable {
    if (!field.empty()) query.field = system.inspector().file_fields().values(field);
    system.inspector().tag(query, view);
  });
}

void Selector::take_drag(const ViewContext& context, Input& input, Area picture) {
  const DragTool tool = context.choices.tool;
  if (tool == DragTool::orbit || !input.drag || !context.frame || context.frame_capture.busy())
    return drag_.reset();
  input.orbit = {};
  // The particles must stay where the user sees them.
  if (!std::exchange(drag_, input.drag)) context.run.set_paused(true);
  if (!drag_->ended) return;
  const Drag drag = *std::exchange(drag_, {});
  const View& view = context.frame->view;
  const PictureSpace space{view.camera, picture};
  context.choices.tool = DragTool::orbit;
  if (tool == DragTool::sphere) return tag_sphere(context, space, drag);
  const glm::dvec2 from = view.pixel_at(space.place_of(drag.start));
  const glm::dvec2 to = view.pixel_at(space.place_of(drag.now));
  request_tag(context, {TagTest::box, {glm::min(from, to), glm::max(from, to)}});
}

void Selector::draw(const ViewContext& context, Area picture) const {
  const DragTool tool = context.choices.tool;
  if (tool == DragTool::orbit) return;
  const std::string hint = tool == DragTool::box
                               ? "Drag a box round the particles to tag. Esc cancels."
                               : "Drag from the centre of the sphere to its edge. Esc cancels.";
  draw_caption(
      glm::vec2(picture.corner) +
          glm::vec2((static_cast<float>(picture.size.x) - text_width(hint)) / 2, 2.6F * context.ui.em()),
      hint, colours::green);
  if (!drag_) return;
  ImDrawList& list = *ImGui::GetBackgroundDrawList();
  const glm::vec2 from = drag_->start;
  const glm::vec2 to = drag_->now;
  tool == DragTool::box ? list.AddRect({from.x, from.y}, {to.x, to.y}, colours::green)
                        : list.AddCircle({from.x, from.y}, glm::distance(from, to), colours::green, 96);
}

}  // namespace polyglow
