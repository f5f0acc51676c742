#pragma once

#include <cstddef>
#include <cstdint>
#include <glm/vec3.hpp>
#include <optional>
#include <vector>

namespace polyglow {

/// Numbered as in Gadget.
enum class ParticleType : std::uint8_t { gas, halo, disk, bulge, star, boundary };
inline constexpr std::size_t type_count = 6;
inline constexpr std::size_t group_count = 32;

/// The part of a system that a particle belongs to. A group is one object, such as a galaxy.
struct Component {
  ParticleType type = ParticleType::star;
  std::uint8_t group = 0;

  [[nodiscard]] std::size_t index() const { return group * type_count + static_cast<std::size_t>(type); }
  bool operator==(const Component&) const = default;
};
inline constexpr std::size_t component_count = type_count * group_count;

struct Particle {
  std::int64_t id = 0;  ///< Payload only: ids may repeat.
  double mass = 0;
  glm::dvec3 position{0};
  glm::dvec3 velocity{0};
  Component component{};

  bool operator==(const Particle&) const = default;
};

/// In input order, in the input's units and frame.
using Particles = std::vector<Particle>;

/// Devices index particles with 32 bits.
inline constexpr std::size_t max_particles = 2'000'000'000;

/// What an input provides.
struct Snapshot {
  Particles particles;
  double time = 0;
  double gravitational_constant = 1;
  std::optional<double> softening{};
};

/// Gravity at one particle, per unit mass, without the particle's own.
struct Force {
  glm::dvec3 acceleration{0};
  double potential = 0;

  bool operator==(const Force&) const = default;
};

/// Moves the centre of mass to the origin and brings it to rest.
void recentre(Particles& particles);

}  // namespace polyglow
