#pragma once

#include <span>
#include <string_view>

#include "compute/model/particles.hpp"
#include "compute/model/random.hpp"

namespace polyglow {

struct Scene {
  std::string_view name;
  Snapshot (*build)(std::size_t count, Random& random);
};

inline constexpr std::size_t default_scene_count = 32768;

std::span<const Scene> built_in_scenes();

/// The scene of that name with ids from 0, or nothing if there is no such scene.
std::optional<Snapshot> make_scene(std::string_view name, std::size_t count, std::uint64_t seed);

}  // namespace polyglow
