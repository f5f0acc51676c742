#include "compute/model/analysis/orbital_elements.hpp"

#include <gtest/gtest.h>

#include <glm/geometric.hpp>

namespace polyglow {
namespace {

TEST(OrbitalElements, GiveThePlaceThatTheyWereFoundFrom) {
  // The node and the periapsis are undefined for some of these.
  for (const Orbit& orbit : {Orbit{2, 0.3, 20, 50, 170, 300}, Orbit{1, 0, 0, 0, 0, 40},
                             Orbit{3, 0.9, 180, 0, 10, 20}, Orbit{1, 0, 90, 200, 0, 10}}) {
    const Particle placed = place_on(orbit, 3);
    const Orbit found = orbit_of(placed.position, placed.velocity, 3);
    EXPECT_NEAR(found.semi_major_axis, orbit.semi_major_axis, 1e-12);
    EXPECT_NEAR(found.eccentricity, orbit.eccentricity, 1e-12);
    EXPECT_LT(glm::distance(place_on(found, 3).position, placed.position), 1e-9);
    EXPECT_LT(glm::distance(place_on(found, 3).velocity, placed.velocity), 1e-9);
  }
}

TEST(OrbitalElements, OfAHyperbolaHaveANegativeAxis) {
  const Orbit found = orbit_of({1, 0, 0}, {0, 2, 0}, 1);
  EXPECT_DOUBLE_EQ(found.semi_major_axis, -0.5);
  EXPECT_DOUBLE_EQ(found.eccentricity, 3);
}

}  // namespace
}  // namespace polyglow
