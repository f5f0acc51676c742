#pragma once

#include <glm/vec4.hpp>
#include <span>

#include "compute/model/snapshot.hpp"
#include "compute/model/units/units.hpp"

namespace polyglow {

/// How one component's particles are drawn, laid out as kernels/splat/splat.cl reads it. Each particle is a
/// soft glow, and some are a sharp star as well.
struct Appearance {
  glm::vec3 light{0};        ///< The light of one glow, as linear RGB in fixed-point units.
  float colour_variety = 0;  ///< How much the stars' colours vary.
  /// The width of a glow with no smoothing length, in device units. For a body, it is in halves of the
  /// image's height.
  float glow_radius = 0;
  /// The fraction of the particles that are stars, or -1 for a body among tracers.
  float star_fraction = 0;
  float star_light = 0;  ///< The light of a star, relative to that of a glow.
  float inverse_mean_mass = 0;
};

/// The totals of one component of a system.
struct ComponentSummary {
  std::size_t count = 0;
  double mass = 0;
  glm::vec3 colour{0};  ///< Its default colour, in linear RGB.

  bool operator==(const ComponentSummary&) const = default;
};

struct Palette {
  /// These are indexed by Component::index(), or for a few bodies by input index.
  std::vector<Appearance> components;
  std::size_t particle_count = 0;
  std::vector<ComponentSummary> summaries{};   ///< It is indexed by Component::index().
  std::vector<std::size_t> body_components{};  ///< For a few bodies, this holds each one's component.
  double mass = 0;                             ///< The mass of the whole system, in the input's units.
  std::vector<Obstacle> obstacles{};           ///< These are in the input's units too.
  /// The centres and radii of the spherical obstacles, which hide particles, in device units.
  std::vector<glm::vec4> spheres{};

  /// The fixed-point light that fills a square as high as the image with 1.
  [[nodiscard]] float whole_light() const;
  [[nodiscard]] std::size_t component_of(std::size_t entry) const {
    return entry < body_components.size() ? body_components[entry] : entry;
  }
};

/// Gives each component its own colour, and light in proportion to its mass. Dark matter is faint. `spacings`
/// holds each component's distance between neighbours, by Component::index().
Palette make_palette(const Snapshot& snapshot, std::span<const double> spacings, const Units& units);

void add_obstacles(Palette& palette, const std::vector<Obstacle>& obstacles, const Units& units);

/// The palette with the same brightnesses, all in one colour.
Palette tinted(Palette palette, glm::vec3 colour);
/// The palette with the look's tints and brightnesses. The components that are still shown share the light of
/// those that are hidden.
Palette with_look(Palette palette, const Look& look);

/// A colour, in linear RGB, that distinguishes a worker from the others.
glm::vec3 worker_colour(std::size_t rank);

}  // namespace polyglow
