#pragma once

#include "compute/model/particles.hpp"
#include "render/camera.hpp"

namespace polyglow {

/// Returns the orientation that looks down on the plane of these particles, from the side where they turn
/// anticlockwise. The outermost are left out.
glm::dquat facing(const Particles& sample);

}  // namespace polyglow
