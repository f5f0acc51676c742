// Systems from the text of a scene.
#pragma once

#include "app/io/scene/scene_file.hpp"

namespace polyglow {

inline Snapshot built_from(const std::string& text, Communicator& ranks = one_rank()) {
  return build_scene(parse_scene({text, {}}, ranks).scene, ranks);
}

inline Particles group_of(Particles particles, std::size_t group) {
  std::erase_if(particles, [&](const Particle& particle) { return particle.component.group != group; });
  return particles;
}

inline Particles of_type(Particles particles, ParticleType type) {
  std::erase_if(particles, [&](const Particle& particle) { return particle.component.type != type; });
  return particles;
}

/// These are the units of a galaxy, and of a star cluster.
inline constexpr const char* in_kpc = "units = { length = 'kpc', mass = '1e10 Msun', velocity = 'km/s' }\n";
inline constexpr const char* in_pc = "units = { length = 'pc', mass = 'Msun', velocity = 'km/s' }\n";

}  // namespace polyglow
