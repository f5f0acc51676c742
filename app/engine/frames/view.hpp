#pragma once

#include <deque>
#include <memory>

#include "compute/model/analysis/analysis.hpp"
#include "compute/splat/marks.hpp"
#include "compute/splat/palette.hpp"
#include "render/camera.hpp"

namespace polyglow {

/// What is asked of a picture.
struct View {
  Camera camera;
  int width = 0;
  int height = 0;
  Colouring colouring = Colouring::component;
  Look look{};
  double lead = 0;       ///< Particles are drawn where they will be this much later, within a step.
  double subset = 1;     ///< The fraction of the particles that is drawn.
  bool follows = false;  ///< The camera's target is the followed particle.
  TagLook tags{};

  [[nodiscard]] double aspect() const { return static_cast<double>(width) / height; }
  /// Converts a place in heights of the picture from its centre to a pixel, counted from the bottom left.
  [[nodiscard]] glm::dvec2 pixel_at(glm::dvec2 place) const {
    return glm::dvec2(width, height) / 2.0 + place * static_cast<double>(height);
  }
  bool operator==(const View&) const = default;
};

/// One particle as it is now, in the input's units.
struct Reading {
  std::size_t input_index = 0;
  Particle particle{};
  glm::dvec3 acceleration{0};
  double density = 0;  ///< The particles per volume around it, times the mean mass of its component.

  [[nodiscard]] glm::dvec3 place_after(double lead) const {
    return particle.position + lead * (particle.velocity + lead / 2 * acceleration);
  }
  bool operator==(const Reading&) const = default;
};
using Readings = std::vector<Reading>;

/// Where a few bodies were at one step.
struct TrailMark {
  std::uint64_t step = 0;
  std::shared_ptr<const Readings> bodies;
};

/// The name of a group or a body, and the particle that it stands beside.
struct Label {
  std::string name;
  Reading at;
};

/// The osculating orbit of a body, and what it orbits.
struct WatchedOrbit {
  BodyOrbit orbit;
  Reading primary;
};

/// What the host knows of the instant that a picture shows.
struct FrameInfo {
  static constexpr std::size_t longest_trail = 512;

  double time = 0;
  std::shared_ptr<const Palette> palette{};
  std::optional<Reading> watched{};
  std::deque<TrailMark> trail{};        ///< The oldest mark comes first, and the last is this instant.
  std::optional<WatchedOrbit> orbit{};  ///< That of the watched particle, among a few massive bodies.
  std::vector<Label> labels{};
  Marks marks{};
};

}  // namespace polyglow
