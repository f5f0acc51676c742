// How a system is drawn, and from where. None of it affects the simulation.
#pragma once

#include <array>
#include <glm/vec2.hpp>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "compute/model/view/colour_map.hpp"

namespace polyglow {

/// What decides the colours. The first two give each particle a colour. The next three show a mean along each
/// line of sight, weighted by light. The next shows the mass behind each pixel, with no perspective. The last
/// is again a mean, of one of the other fields of the input's file.
enum class Colouring : std::uint8_t { component, worker, density, speed, mass, projected_density, field };
inline constexpr std::array<std::string_view, 7> colouring_names{
    "component", "worker", "density", "speed", "mass", "projected-density", "field"};

constexpr std::string_view name_of(Colouring colouring) {
  return colouring_names.at(static_cast<std::size_t>(colouring));
}
constexpr bool has_colour_map(Colouring colouring) {
  return colouring > Colouring::worker;
}
constexpr bool is_mean(Colouring colouring) {
  return has_colour_map(colouring) && colouring != Colouring::projected_density;
}
/// A field is shown by its logarithm if its range is above 0, and spans over a factor of ten.
constexpr bool is_logarithmic(Colouring colouring, glm::dvec2 range) {
  return colouring == Colouring::field ? range.x > 0 && range.y > 10 * range.x
                                       : colouring != Colouring::speed;
}

constexpr bool is_valid_range(glm::dvec2 range, Colouring colouring) {
  return range.x < range.y &&
         (colouring == Colouring::field || (colouring == Colouring::speed ? range.x >= 0 : range.x > 0));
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
  double slab = 0;      ///< If it is above 0, only a slab of this depth about the camera's target is drawn.
  std::string field{};  ///< The name of the field that Colouring::field shows.
  bool labels = false;  ///< The legend names the groups or the bodies.
  bool axes = false;    ///< It has the coordinate axes, through the camera's target.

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

inline constexpr std::size_t most_tags = 8;

/// How tagged particles are drawn. Of a particle's tags, the last one that is shown counts.
struct TagLook {
  /// They are in linear RGB.
  std::array<glm::vec3, most_tags> colours{{{0.1F, 1.0F, 0.15F},
                                            {1.0F, 0.1F, 0.8F},
                                            {1.0F, 0.9F, 0.05F},
                                            {0.05F, 0.9F, 1.0F},
                                            {1.0F, 0.05F, 0.05F},
                                            {1.0F, 1.0F, 1.0F},
                                            {0.5F, 0.2F, 1.0F},
                                            {1.0F, 0.45F, 0.05F}}};
  std::array<bool, most_tags>
      ignored{};       ///< The particles of such a tag are drawn as if they did not have it.
  float rest = 0.25F;  ///< While any tag is shown, this multiplies the light of the other particles.

  bool operator==(const TagLook&) const = default;
};

/// A line or a word that is drawn over a picture. Places are in heights of the picture from its centre,
/// rightwards and upwards.
struct Annotation {
  glm::vec2 from{0};
  glm::vec2 to{0};
  glm::vec3 ink{1};      ///< It is in sRGB.
  std::string words{};   ///< If there are any, they stand beside `from`, and there is no line.
  bool pointed = false;  ///< The words stand further off, where a bright centre does not drown them, and a
                         ///< line leads to them.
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
