#pragma once

#include <glm/vec4.hpp>
#include <span>

#include "compute/model/snapshot.hpp"
#include "compute/model/units/units.hpp"

namespace polyglow {

/// How one component's particles shine, laid out as kernels/splat/splat.cl reads it.
struct Appearance {
  glm::vec3 light{0};  ///< Of one glow: linear RGB, in fixed-point units.
  float colour_variety = 0;
  float glow_radius = 0;    ///< In device units; for a body, in halves of the image's height.
  float star_fraction = 0;  ///< Of the particles; -1 for a body among tracers.
  float star_light = 0;     ///< Relative to a glow.
  float inverse_mean_mass = 0;
};

/// One component of a system.
struct ComponentSummary {
  std::size_t count = 0;
  double mass = 0;
  glm::vec3 colour{0};  ///< Its usual one, in linear RGB.

  bool operator==(const ComponentSummary&) const = default;
};

struct Palette {
  std::vector<Appearance> components;  ///< By Component::index(); for a few bodies, by input index.
  std::size_t particle_count = 0;
  std::vector<ComponentSummary> census{};      ///< By Component::index().
  std::vector<std::size_t> body_components{};  ///< For a few bodies, each one's component.
  double mass = 0;                             ///< Of the whole system, in the input's units.
  std::vector<Obstacle> obstacles{};           ///< Likewise.
  std::vector<glm::vec4>
      spheres{};  ///< Among those, the centres and radii of what hides particles, in device units.

  /// The fixed-point light that fills a square as high as the image with 1.
  [[nodiscard]] float whole_light() const;
  [[nodiscard]] std::size_t component_of(std::size_t entry) const {
    return entry < body_components.size() ? body_components[entry] : entry;
  }
};

/// Gives each component its own colour, and light in proportion to its mass. Dark matter is faint.
/// `spacings` are between neighbours, by Component::index().
Palette make_palette(const Snapshot& snapshot, std::span<const double> spacings, const Units& units);

void add_obstacles(Palette& palette, const std::vector<Obstacle>& obstacles, const Units& units);

/// The same lights, all in one colour.
Palette tinted(Palette palette, glm::vec3 colour);
/// With the look's tints and brightnesses. What is still shown shares the light of what is hidden.
Palette dressed(Palette palette, const Look& look);

/// Linear RGB that tells a worker from the others.
glm::vec3 worker_colour(std::size_t rank);

}  // namespace polyglow
