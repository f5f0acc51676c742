#include "app/ui/commands/picker.hpp"

#include "app/ui/widgets/picture_space.hpp"

namespace polyglow {

void Picker::click(const ViewContext& context, Area picture, glm::dvec2 cursor, bool recentre) {
  const View& view = context.frame->view;
  const glm::dvec2 place = PictureSpace{view.camera, picture}.place_of(cursor);
  context.choices.following = false;
  const std::uint64_t number = context.run.point(view, view.pixel_at(place), !recentre);
  if (!recentre) return;
  awaited_ = number;
  Camera panned = view.camera;
  panned.pan(-place);
  clicked_point_ = panned.target;
}

void Picker::poll(const ViewContext& context) {
  const Pointed& answer = context.status.pointed;
  if (awaited_ != answer.number) return;
  awaited_.reset();
  context.rig.centre_on(answer.position.value_or(clicked_point_), context.input_info.box_side);
}

}  // namespace polyglow
