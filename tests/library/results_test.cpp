// What a caller of the library measures, changes and writes.
#include <gmock/gmock.h>

#include <cmath>
#include <polyglow/polyglow.hpp>

#include "tests/support/process.hpp"

namespace polyglow {
namespace {

TEST(LibraryResults, AreSavedAndResumedWithTheSameBits) {
  const Scratch scratch;
  Simulation run = Simulation::open("plummer", {.count = 300});
  run.run_until(-0.1);
  EXPECT_EQ(run.time(), -0.1);
  EXPECT_THAT(run.save(scratch / "now.hdf5"), testing::IsEmpty());
  EXPECT_TRUE(Simulation::open(scratch / "now.hdf5").particles() == run.particles());
  run.checkpoint(scratch / "kept.hdf5");
  Simulation resumed = Simulation::open(scratch / "kept.hdf5");
  for (Simulation* own : {&run, &resumed}) own->run_until(0.2);
  EXPECT_TRUE(resumed.particles() == run.particles());
  EXPECT_THROW(run.checkpoint(scratch / "now.hdf5"), InputError);

  EXPECT_TRUE(run.record(scratch / "frame.png", {.until = 0.3, .frames = 2}, {.width = 32, .height = 32}));
  EXPECT_EQ(run.time(), 0.3);
}

TEST(LibraryResults, HaveTheGravityAtAnyPoint) {
  const std::array masses{3.0, 1.0};
  const std::array positions{0.0, 0.0, 0.0, 2.0, 0.0, 0.0};
  const std::vector<Vector> targets{{1, 0, 0}};
  const Settings settings{.gravitational_constant = 2};
  const Gravity gravity(settings);
  EXPECT_NEAR(gravity.forces(masses, positions).at(1).acceleration[0], -1.5, 1e-6);
  for (const std::vector<Force>& found : {gravity.forces_at(masses, positions, targets),
                                          Simulation(masses, positions, {}, settings).forces_at(targets)}) {
    EXPECT_NEAR(found.at(0).acceleration[0], -4, 1e-5);
    EXPECT_NEAR(found.at(0).potential, -8, 1e-5);
  }
  EXPECT_THROW(static_cast<void>(gravity.forces(masses, std::span(positions).first(5))), InputError);
}

TEST(LibraryResults, ShowAKickAsAChangeOfOrbit) {
  const std::array<Particle, 2> bodies{{{.mass = 1}, {.position = {1, 0, 0}, .velocity = {0, 1, 0}}}};
  Simulation run(bodies);
  EXPECT_NEAR(run.analyse().orbits.at(0).eccentricity, 0, 1e-12);
  run.kick(std::array{Vector{}, Vector{0, 0.2, 0}});
  run.run_until(1);
  EXPECT_NEAR(run.analyse().orbits.at(0).eccentricity, 0.44, 1e-5);
  EXPECT_NEAR(run.analyse().orbits.at(0).semi_major_axis, 1 / 0.56, 1e-5);
}

TEST(LibraryResults, HaveTheHalfMassRadiusOfAPlummerSphere) {
  const Component sphere =
      Simulation::open("plummer", {.count = 5000}).analyse({.edges = {0, 0.769, 100}}).components.at(0);
  EXPECT_NEAR(sphere.radii.at(2), 0.769, 0.03);
  EXPECT_NEAR(sphere.profile.at(0).enclosed_mass, 0.5, 0.02);
  EXPECT_NEAR(sphere.kinetic + sphere.potential, -0.25, 0.02);
}

TEST(LibrarySettings, AsMembersGiveTheBitsOfTheirTables) {
  const Field halo{.model = Field::Model::hernquist, .mass = 5, .radius = 2};
  Simulation typed = Simulation::open(
      "plummer", {.count = 300, .softening_kernel = SofteningKernel::spline, .fields = {halo}});
  Simulation text = Simulation::open(
      "plummer",
      {.physics =
           "[solver]\nsoftening_kernel = 'spline'\n[[field]]\nmodel = 'hernquist'\nmass = 5\nradius = 2",
       .count = 300});
  EXPECT_EQ(text.settings().fields.at(0).mass, 5);
  for (Simulation* own : {&typed, &text}) own->step(2);
  typed.set_settings({.self_gravity = false});
  text.set_physics("[solver]\nself_gravity = false");
  for (Simulation* own : {&typed, &text}) own->step(2);
  EXPECT_TRUE(typed.particles() == text.particles());
}

TEST(LibrarySettings, GiveUnitsToTimesAndToG) {
  const std::array<Particle, 2> bodies{{{.mass = 1}, {.position = {1, 0, 0}}}};
  const Simulation run(bodies, {.units = Units{100, 1000, 100}});
  EXPECT_DOUBLE_EQ(run.time_of("2 d"), 172800);
  EXPECT_NEAR(run.forces().at(1).acceleration[0], -6.674e-11, 1e-14);
  EXPECT_THROW(static_cast<void>(Simulation(bodies).time_of("2 d")), InputError);
}

}  // namespace
}  // namespace polyglow
