#pragma once

#include <vector>

#include "app/engine/frames/view.hpp"
#include "compute/model/units/display_units.hpp"

namespace polyglow {

/// Returns the axes and the labels that a view asks for.
std::vector<Annotation> annotations_of(const View& view, const FrameInfo& info, const InputUnits& units);

}  // namespace polyglow
