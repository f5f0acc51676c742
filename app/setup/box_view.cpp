#include "app/setup/box_view.hpp"

#include "compute/model/cosmology/box.hpp"
#include "render/camera.hpp"

namespace polyglow {

void choose_box_view(const LookOptions& wanted, Snapshot& input) {
  ViewSettings& view = input.view_settings;
  const Box box = extent_of_box(input);
  if (!view.target && !view.from && !view.distance) {
    view.target = box.centre();
    view.from = {0, 0, 1};
    view.up = {0, 1, 0};
    // The box then fills the width of a wide picture.
    view.distance = Camera::focal_length * box.side * 9 / 16;
  }
  const double mass = total_mass(input);
  if (view.look != Look() || view.chosen_colouring() != Colouring::component || input.count() <= most_bodies)
    return;
  view.look.slab = wanted.slab.value_or(box.side / 5);
  if (wanted.colouring.value_or(Colouring::projected_density) != Colouring::projected_density || mass == 0)
    return;
  view.colour_by(Colouring::projected_density);
  view.look.map = ColourMap::magma;
  const double depth = view.look.slab > 0 ? std::min(view.look.slab, box.side) : box.side;
  const double mean = mass * depth / (box.side * box.side * box.side);
  view.look.range = {round_to_two_digits(mean / 8), round_to_two_digits(mean * 50)};
}

}  // namespace polyglow
