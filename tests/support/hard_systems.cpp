#include "tests/support/hard_systems.hpp"

#include <functional>

#include "app/io/scene/scene_file.hpp"
#include "compute/model/generators/random.hpp"
#include "tests/support/systems.hpp"

namespace polyglow {

std::vector<HardSystem> hard_systems(std::size_t count) {
  const Particles cluster = unequal_cluster(count);
  Random random(7);
  std::vector<HardSystem> systems;
  const auto add = [&](const char* name, double softening, std::size_t special,
                       const std::function<void(Particle&, std::size_t)>& change) {
    Particles particles = cluster;
    for (std::size_t i = 0; i < count; ++i) {
      change(particles[i], i);
      particles[i].position = glm::vec3(particles[i].position);
    }
    systems.push_back({name, std::move(particles), softening, special});
  };
  const auto unchanged = [](Particle& /*particle*/, std::size_t /*i*/) {};
  const auto centred = [&] { return 2 * random.uniform() - 1; };

  add("plummer", 0, 0, unchanged);
  add("soft", 0.5, 0, unchanged);
  add("very soft", 20, 0, unchanged);
  add("cube", 0.01, 0, [&](Particle& p, std::size_t /*i*/) {
    p.mass = 1.0 / static_cast<double>(count);
    p.position = {centred(), centred(), centred()};
  });
  add("thin disk", 0.002, 0, [](Particle& p, std::size_t /*i*/) { p.position.z *= 0.01; });
  add("flat", 0.002, 0, [](Particle& p, std::size_t /*i*/) { p.position.z = p.velocity.z = 0; });
  add("line", 0.002, 0,
      [](Particle& p, std::size_t /*i*/) { p.position.y = p.position.z = p.velocity.y = p.velocity.z = 0; });
  add("shell", 0.01, 0, [&](Particle& p, std::size_t /*i*/) { p.position = random.direction(); });
  add("clumps", 0, 0, [&](Particle& p, std::size_t i) {
    // The clumps are Hernquist spheres of five sizes, each a tenth the size of the one before.
    const auto clump = static_cast<double>(i % 5);
    const double root = std::sqrt(0.98 * random.uniform());
    p.position = glm::dvec3(0.3, -0.2, 0.1) * (clump - 2) +
                 std::pow(0.1, clump) * root / (1 - root) * random.direction();
    p.mass *= std::pow(0.2, clump);
  });
  add("heavy few", 0.001, 0, [](Particle& p, std::size_t i) {
    if (i % 997 == 0) p.mass *= 1e4;
    if (i % 3 == 1) p.mass = 0;
  });
  const auto pile_up = [&](Particle& p, std::size_t i) {
    if (i < 500) p.position = {0.3, 0.2, -0.4};
  };
  add("coincident", 0, 500, pile_up);
  add("coincident soft", 0.01, 500, pile_up);
  add("escaper", 0.01, 1, [](Particle& p, std::size_t i) {
    if (i == 0) p.position = {1e5, -3e4, 2e4};
  });
  const Snapshot collision = make_scene("collision", count, 1).value();
  add("collision", collision.softening.value(), 0,
      [&](Particle& p, std::size_t i) { p = collision.particles[i]; });
  return systems;
}

}  // namespace polyglow
