// How a system is drawn, and from where. None of it affects the simulation.
#pragma once

#include <array>
#include <glm/vec2.hpp>
#include <map>
#include <optional>
#include <string_view>

#include "compute/model/view/colour_map.hpp"

namespace polyglow {

/// What decides the colours. The first two give each particle a colour. The next three show a mean along each
/// line of sight, weighted by light. The last shows the mass behind each pixel, with no perspective.
enum class Colouring : std::uint8_t { component, worker, density, speed, mass, projected_density };
inline constexpr std::array<std::string_view, 6> colouring_names{"component", "worker", "density",
                                                                 "speed",     "mass",   "projected-density"};

constexpr std::string_view name_of(Colouring colouring) {
  return colouring_names.at(static_cast<std::size_t>(colouring));
}
constexpr bool has_colour_map(Colouring colouring) {
  return colouring > Colouring::worker;
}
constexpr bool is_mean(Colouring colouring) {
  return has_colour_map(colouring) && colouring != Colouring::projected_density;
}
constexpr bool is_logarithmic(Colouring colouring) {
  return colouring != Colouring::speed;
}

constexpr bool is_valid_range(glm::dvec2 range, Colouring colouring) {
  return range.x < range.y && (is_logarithmic(colouring) ? range.x > 0 : range.x >= 0);
}

struct ComponentLook {
  bool hidden = false;
  glm::dvec3 tint{0};  ///< It is in linear RGB. Black stands for the usual colour.
  double stops = 0;

  bool operator==(const ComponentLook&) const = default;
};

struct Look {
  static constexpr double largest_factor = 4;
  static constexpr double most_component_stops = 10;

  std::optional<ColourMap> map{};     ///< If it is empty, a map that suits the colouring is used.
  std::optional<glm::dvec2> range{};  ///< The values at the map's ends, in the input's units.
  double smoothing = 1;               ///< This and the next two multiply the usual amounts.
  double stars = 1;
  double bloom = 1;
  bool trails = true;
  std::map<std::size_t, ComponentLook> components{};  ///< The key is Component::index().
  double slab = 0;  ///< If it is above 0, only a slab of this depth about the camera's target is drawn.

  [[nodiscard]] ComponentLook of(std::size_t component) const {
    const auto found = components.find(component);
    return found == components.end() ? ComponentLook() : found->second;
  }
  [[nodiscard]] ColourMap map_for(Colouring colouring) const {
    if (colouring == Colouring::projected_density) return map.value_or(ColourMap::inferno);
    return map.value_or(colouring == Colouring::density ? ColourMap::plasma : ColourMap::viridis);
  }
  bool operator==(const Look&) const = default;
};

/// Where the camera is at one moment of a video.
struct Keyframe {
  double seconds = 0;
  glm::dvec3 target{0};
  glm::dvec3 from{0, 0, 1};  ///< The direction from the target to the camera.
  glm::dvec3 up{0, 0, 1};
  double distance = 1;

  bool operator==(const Keyframe&) const = default;
};

/// Systems of up to this many particles are drawn as separate bodies, with trails.
inline constexpr std::size_t most_bodies = 64;

}  // namespace polyglow
