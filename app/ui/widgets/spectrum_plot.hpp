#pragma once

#include "app/ui/run/box_watch.hpp"
#include "app/ui/window/interface.hpp"
#include "compute/model/units/display_units.hpp"

namespace polyglow {

/// Plots a box's power spectrum on logarithmic axes, with that of linear theory. `length` is the unit of its
/// labels. The spectrum must have bins.
void draw_spectrum_plot(Interface& ui, const MeasuredBox& box, const DisplayUnit& length);

}  // namespace polyglow
