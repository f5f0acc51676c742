// From the compositor's sum to a picture or to numbers. On the compositor's thread.
#pragma once

#include "app/engine/frames/frame_channel.hpp"
#include "compute/model/view/density_map.hpp"
#include "render/compositor.hpp"

namespace polyglow {

/// Makes the picture of the ticket whose layers were last added, with its obstacles and trails.
void develop(Compositor& compositor, const FrameRequest& ticket, double stops);

/// For a ticket of projected density.
DensityMap read_density(const Compositor& compositor, const FrameRequest& ticket);

/// The range of a colour map that suits these particles, or those of them that are shown.
glm::dvec2 fit_range(const Readings& sample, Colouring colouring, const Look& look);
glm::dvec2 fit_range(const DensityMap& map);

}  // namespace polyglow
