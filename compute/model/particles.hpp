#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <glm/vec3.hpp>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "compute/model/ranks/communicator.hpp"

namespace polyglow {

/// The types are numbered as in Gadget. Files may have further types, which are drawn as the last of these.
enum class ParticleType : std::uint8_t { gas, halo, disk, bulge, star, boundary };
inline constexpr std::size_t type_count = 6;
inline constexpr std::size_t max_types = 256;
inline constexpr std::array<std::string_view, type_count> type_names{"gas",   "halo", "disk",
                                                                     "bulge", "star", "boundary"};
inline constexpr std::size_t group_count = 32;

/// The part of a system that a particle belongs to. A group is one object, such as a galaxy.
struct Component {
  ParticleType type = ParticleType::star;
  std::uint8_t group = 0;

  [[nodiscard]] std::size_t index() const {
    return group * type_count +
           static_cast<std::size_t>(type < ParticleType::boundary ? type : ParticleType::boundary);
  }
  bool operator==(const Component&) const = default;
};
inline constexpr std::size_t component_count = type_count * group_count;

struct Particle {
  std::int64_t id = 0;  ///< The simulation only carries ids along, so they may repeat.
  double mass = 0;
  glm::dvec3 position{0};
  glm::dvec3 velocity{0};
  Component component{};

  bool operator==(const Particle&) const = default;
};

/// Particles are kept in input order, and in the input's units and frame.
using Particles = std::vector<Particle>;

/// The depth of the tree sets this limit. One worker holds at most a few hundred million.
inline constexpr std::size_t max_particles = 100'000'000'000;

/// The gravity at one particle, per unit mass, without its own contribution.
struct Force {
  glm::dvec3 acceleration{0};
  double potential = 0;

  bool operator==(const Force&) const = default;
};

/// Returns the type that has one of type_names, or another common name such as "dm".
std::optional<ParticleType> type_named(std::string_view name);

/// Returns whether any particle differs from the default component, a star of group 0.
bool has_components(const Particles& particles);

/// Counts the particles that have mass, which leaves out tracers.
std::size_t count_massive(const Particles& particles);

/// Moves the centre of mass to the origin and brings it to rest. Each rank gives its part of the particles.
void recentre(std::span<Particle> particles, Communicator& ranks = one_rank());

}  // namespace polyglow
