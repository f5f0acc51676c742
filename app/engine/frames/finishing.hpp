// Turns the compositor's sum of the layers into a picture or into numbers. Call these on the compositor's
// thread.
#pragma once

#include "app/engine/frames/frame_channel.hpp"
#include "compute/model/view/density_map.hpp"
#include "render/compositor.hpp"

namespace polyglow {

/// Makes the picture of the frame whose layers were added last, with its obstacles and trails. `stops`
/// adjusts the exposure.
void finish_picture(Compositor& compositor, const FrameRequest& frame, double stops);

/// Returns the surface densities of a frame that was requested as projected density.
DensityMap read_density(const Compositor& compositor, const FrameRequest& frame);

/// These return the range of a colour map that suits the visible particles of a sample, or a map of
/// densities.
glm::dvec2 fit_range(const Readings& sample, Colouring colouring, const Look& look);
glm::dvec2 fit_range(const DensityMap& map);

}  // namespace polyglow
