#pragma once

#include "compute/model/particles.hpp"
#include "render/camera.hpp"

namespace polyglow {

/// Looks down on the plane of all but the outermost of these particles, from where they turn anticlockwise.
glm::dquat facing(const Particles& sample);

}  // namespace polyglow
