#include <gtest/gtest.h>

#include <glm/geometric.hpp>
#include <numbers>

#include "app/io/scene/scene_file.hpp"
#include "compute/model/physics/diagnostics.hpp"
#include "compute/model/physics/reference.hpp"
#include "compute/model/statistics.hpp"
#include "compute/model/units/units.hpp"
#include "tests/support/systems.hpp"

namespace polyglow {
namespace {

TEST(Reference, MatchesAPairWorkedByHand) {
  const Particles pair{{.mass = 7}, {.mass = 2, .position = {3, 0, 0}}};
  const Force force = reference_force(pair, 0, 10, 4);
  EXPECT_DOUBLE_EQ(force.acceleration.x, 10 * 2 * 3 / 125.0);
  EXPECT_DOUBLE_EQ(force.potential, -10 * 2 / 5.0);
}

TEST(Scenes, PlummerHasHenonUnits) {
  const Particles particles = make_scene("plummer", 20000, 1).value().particles;
  double kinetic = 0;
  double potential = 0;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    kinetic += particles[i].mass * glm::dot(particles[i].velocity, particles[i].velocity) / 2;
    potential += particles[i].mass * reference_force(particles, i, 1, 0).potential / 2;
  }
  EXPECT_NEAR(kinetic + potential, -0.25, 0.008);
  EXPECT_NEAR(2 * kinetic / potential, -1, 0.02);
  EXPECT_NEAR(enclosing_radius(sample({particles}, &Particle::position, 20000), {}, 0.5), 0.7686, 0.02);
}

TEST(Scenes, GiveExactlyTheCountAsked) {
  for (const std::string_view scene : built_in_scenes) {
    for (const std::size_t count : {1U, 2U, 3U, 11U, 1001U}) {
      const Particles particles = make_scene(scene, count, 1).value().particles;
      // Single bodies are not among the count.
      const std::vector<ScenePart> parts = built_in_scene(scene)->scene.parts;
      const auto bodies =
          static_cast<std::size_t>(std::ranges::count(parts, Model::point, &ScenePart::model));
      // A lattice has the nearest cube.
      const auto side = static_cast<std::size_t>(std::round(std::cbrt(static_cast<double>(count))));
      const std::size_t drawn = parts[0].model == Model::box ? side * side * side : count;
      ASSERT_EQ(particles.size(), bodies + (bodies < parts.size() ? drawn : 0)) << scene;
      for (const Particle& particle : particles) {
        EXPECT_TRUE(std::isfinite(particle.mass + glm::length(particle.position + particle.velocity)));
      }
    }
  }
}

TEST(Scenes, DependOnTheSeedAlone) {
  const auto collision = [](std::uint64_t seed) {
    return make_scene("collision", 100, seed).value().particles;
  };
  EXPECT_EQ(collision(5), collision(5));
  EXPECT_NE(collision(5), collision(6));
}

TEST(Diagnostics, FindTheCoreAmongEscapers) {
  Particles particles = unequal_cluster(5000);
  for (std::size_t i = 0; i < 1000; ++i) particles[i].position.x += 300;
  EXPECT_GT(bulk_of(particles).centre.x, 40);
  EXPECT_LT(glm::length(density_centre(Snapshot{particles})), 0.15);
}

TEST(Units, IgnoreAnEscaperAndArePowersOfTwo) {
  Particles particles = rescaled(unequal_cluster(1000), 3e16, 2e33, 2e3);
  const Units plain = choose_units({particles}, 6.674e-11, 0);
  particles[3].position.x = 1e25;
  const Units units = choose_units({particles}, 6.674e-11, 0);
  EXPECT_EQ(units.length, plain.length);
  EXPECT_EQ(units.origin, glm::dvec3(0));
  for (const double unit : {units.length, units.mass, units.time})
    EXPECT_EQ(unit, std::exp2(std::ilogb(unit)));
  EXPECT_NEAR(std::log2(6.674e-11 / units.gravitational_constant()), 0, 2);
}

}  // namespace
}  // namespace polyglow
