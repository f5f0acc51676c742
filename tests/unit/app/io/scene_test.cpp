#include <gmock/gmock.h>

#include <glm/geometric.hpp>

#include "app/io/formats/snapshot_output.hpp"
#include "app/io/scene/scene_file.hpp"
#include "compute/model/generators/generators.hpp"
#include "compute/model/physics/diagnostics.hpp"
#include "compute/model/physics/reference.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch.hpp"

namespace polyglow {
namespace {

using testing::HasSubstr;

Snapshot build(const std::string& text, const Scratch& scratch = {}) {
  return build_scene(read_scene(scratch.write("scene.toml", text)).scene);
}

double virial_ratio(const Snapshot& snapshot) {
  const Particles& particles = snapshot.particles;
  double potential = 0;
  for (std::size_t i = 0; i < particles.size(); ++i)
    potential +=
        particles[i].mass * reference_force(particles, i, snapshot.gravitational_constant, 0).potential / 2;
  return bulk_of(particles).kinetic / -potential;
}

TEST(SceneFile, OfVersion1AlwaysLoads) {
  const Scene scene = read_scene(POLYGLOW_FIXTURES "/scene-v1.toml").scene;
  EXPECT_EQ(scene.preferences.solver, SolverKind::tree);
  EXPECT_EQ(scene.preferences.accuracy, 0.002);
  EXPECT_EQ(scene.preferences.precision, Precision::fp32);
  EXPECT_EQ(scene.preferences.time_step, 0.5);
  const Snapshot snapshot = build_scene(scene);
  EXPECT_NEAR(snapshot.gravitational_constant, 4.4985e-2, 1e-6);
  EXPECT_EQ(snapshot.softening, 0.25);
  ViewSettings view_settings{glm::dvec3(1, 2, 3), glm::dvec3(0, -1, 0), {1, 0, 0}, 80, 0.5, true};
  view_settings.colours[3] = {1, 0, 0};
  EXPECT_EQ(snapshot.view_settings.colours[3].y, 0);
  EXPECT_NEAR(snapshot.view_settings.colours[3].x, 1, 1e-12);
  view_settings.colours = snapshot.view_settings.colours;
  EXPECT_EQ(snapshot.view_settings, view_settings);

  std::array<Particles, 5> groups;
  for (const Particle& particle : snapshot.particles) groups.at(particle.component.group).push_back(particle);
  EXPECT_THAT(groups, testing::ElementsAre(testing::SizeIs(300), testing::SizeIs(100), testing::SizeIs(50),
                                           testing::SizeIs(1), testing::SizeIs(2)));
  const Bulk satellite = bulk_of(groups[1]);
  EXPECT_NEAR(satellite.mass, 0.5, 1e-12);
  EXPECT_LT(glm::distance(satellite.centre, {30, 0, 0}) + glm::distance(satellite.momentum, {0, 0.05, 0}),
            1e-12);
  EXPECT_EQ(groups[2][0].component.type, ParticleType::halo);
  EXPECT_EQ(groups[3][0].mass, 0.01);
  EXPECT_EQ(groups[0][0].id, 9);
  // Turned first, and then moved.
  EXPECT_EQ(groups[4][0].id, 7);
  EXPECT_LT(
      glm::distance(groups[4][0].position, {0, 1, 5}) + glm::distance(groups[4][0].velocity, {-0.1, 0, 0}),
      1e-12);
}

TEST(SceneFile, ScalesModelsToAnyUnits) {
  const std::string start =
      "count = 4000\n[units]\nlength = 'pc'\nmass = 'Msun'\nvelocity = 'km/s'\n[[component]]\nmass = "
      "1e5\nradius = 3\n";
  const Snapshot plummer = build(start + "model = 'plummer'");
  EXPECT_NEAR(virial_ratio(plummer), 0.5, 0.02);
  EXPECT_NEAR(lagrangian_radii(plummer, {}, std::array{0.5})[0], 1.3048 * 3, 0.2);
  EXPECT_NEAR(virial_ratio(build(start + "model = 'sphere'\nvirial_ratio = 0.2")), 0.2, 0.01);
}

TEST(SceneFile, ConvertsFilesToItsUnitsOrTakesTheirs) {
  const Scratch scratch;
  SnapshotOutput(scratch / "one.gadget", {})
      .write({.particles = {{0, 1, {2, 0, 0}, {3, 0, 0}}}, .gravitational_constant = 43007.1});
  const std::string part = "[[component]]\nfile = 'one.gadget'\n";
  EXPECT_EQ(build(part, scratch).gravitational_constant, 43007.1);
  const Particle converted =
      build("[units]\nlength = 'pc'\nmass = 'Msun'\nvelocity = 'm/s'\n" + part, scratch).particles[0];
  EXPECT_NEAR(converted.mass, 1e10, 1e7);
  EXPECT_NEAR(converted.position.x, 2000, 1e-3);
  EXPECT_NEAR(converted.velocity.x, 3000, 1e-9);
  EXPECT_THAT(complaint([&] { build("[units]\nG = 1\n" + part, scratch); }),
              HasSubstr("line 4: the file has G = 43007.1"));
}

TEST(SceneFile, TheColdCollapseIsAUniformSphereAtRest) {
  const Particles particles = make_scene("cold-collapse", 20000, 1).value().particles;
  const Bulk bulk = bulk_of(particles);
  EXPECT_EQ(bulk.kinetic, 0);
  EXPECT_THAT(lagrangian_radii({particles}, bulk.centre, std::array{0.125, 1.0}),
              testing::Pointwise(testing::DoubleNear(0.02), {0.5, 1.0}));
}

TEST(SceneFile, NamesTheLineAndTheChoices) {
  const std::string part = "[[component]]\nmodel = 'plummer'\n";
  std::string deep = "a";
  std::string many;
  for (int i = 0; i < 100'000; ++i) deep += ".a";
  for (int i = 0; i < 33; ++i) many += part;
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"# Nothing\n", "line 1: the scene is empty"},
           {"version = 2\nnew = 1", "line 1: the scene has version 2"},
           {part + "\nmas = 1",
            "line 4: 'mas' is not a key of [[component]]; the keys here are model, mass, radius"},
           {"[[component]]\nmodle = 'galaxy'", "line 2: 'modle' is not a key"},
           {"[camra]\n", "line 1: 'camra' is not a key of the top level; the keys here are version"},
           {"[[component]]\nmodel = 'plumer'", R"(line 2: model must be one of "plummer", "galaxy")"},
           {"[component]\nmodel = 'plummer'", "headed [[component]]"},
           {part + "mass = -1", "line 3: mass must be above 0"},
           {part + "mass = nan", "line 3: mass must be a finite number"},
           {part + "count = 2.5", "line 3: count must be a whole number"},
           {part + "position = [1, 2]", "line 3: position must be three"},
           {part + "rotation = { axis = [0, 0, 0], degrees = 1 }", "line 3: axis must be a direction"},
           {part + "colour = 'red'", "line 3: colour must be"},
           {part + "mass = = 1", "line 3: "},
           {"[units]\nlength = 'furlong'", "line 2: 'furlong' is not a unit of length; give cm, m, km"},
           {"[units]\nlength = 'pc'", "line 1: [units] takes G alone"},
           {"[[component]]\nfile = 'absent'", "absent: cannot open it"},
           {"[[component]]\nfile = 'scene.toml'", "scenes do not nest"},
           {part + "[[field]]\nmodel = 'nfw'\nmass = 1", "line 3: radius is missing"},
           {part + "[[obstacle]]\nshape = 'plane'\nnormal = [0, 0, 0]", "line 5: normal must be"},
           {part + "[force]\nfile = 'absent.cl'", "absent.cl: cannot open it"},
           {part + "[force]\ncode = 'a'\nparameters.'a b' = 1", "line 5: 'a b' cannot name a parameter"},
           {part + "[solver]\nname = 'tree'\nintegrator = 'hermite'", "line 5: the Hermite integrator needs"},
           {many, "line 65: a scene has up to 32 components"},
           {deep + " = 1", "line 1: it nests deeper than 16"},
           {"a = " + std::string(100'000, '['), "line 1: it nests deeper than 16"}}) {
    EXPECT_THAT(complaint([&, &scene = text] { build(scene); }),
                testing::AllOf(HasSubstr("scene.toml: line "), HasSubstr(message)));
  }
}

TEST(SceneFile, RefusesOrSurvivesDamageAnywhere) {
  const std::string whole = contents(POLYGLOW_FIXTURES "/scene-v1.toml");
  const Scratch scratch;
  std::filesystem::copy(POLYGLOW_FIXTURES "/pair.txt", scratch / "pair.txt");
  Random random(3);
  const auto place = [&] {
    return static_cast<std::size_t>(random.uniform() * static_cast<double>(whole.size()));
  };
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text = whole;
    const std::string piece = whole.substr(place(), static_cast<std::size_t>(trial % 7));
    text.replace(place(), static_cast<std::size_t>(trial % 3), piece);
    EXPECT_THAT(complaint([&] { read_scene(scratch.write("scene.toml", text)); }),
                testing::AnyOf("(no error)", HasSubstr("scene.toml: line ")));
  }
}

}  // namespace
}  // namespace polyglow
