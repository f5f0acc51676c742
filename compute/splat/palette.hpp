#pragma once

#include <span>

#include "compute/model/snapshot.hpp"
#include "compute/model/units.hpp"

namespace polyglow {

/// How one component's particles shine, laid out as kernels/splat.cl reads it.
struct Appearance {
  glm::vec3 light{0};  ///< Of one glow: linear RGB, in fixed-point units.
  float colour_variety = 0;
  float glow_radius = 0;    ///< In device units.
  float star_fraction = 0;  ///< Of the particles.
  float star_light = 0;     ///< Relative to a glow.
  float inverse_mean_mass = 0;
};

struct Palette {
  std::vector<Appearance> components;  ///< By Component::index().
  std::size_t particle_count = 0;
};

/// Gives each component its own colour, and light in proportion to its mass. Dark matter is faint.
/// `spacings` are between neighbours, by Component::index().
Palette make_palette(const Snapshot& snapshot, std::span<const double> spacings, const Units& units);

/// The same lights, all in one colour.
Palette tinted(Palette palette, glm::vec3 colour);

/// Linear RGB that tells a worker from the others.
glm::vec3 worker_colour(std::size_t rank);

}  // namespace polyglow
