// The models, the fields and the orbits of scenes, against their formulae.
#include <gmock/gmock.h>

#include "compute/model/analysis/orbital_elements.hpp"
#include "compute/model/generators/king.hpp"
#include "compute/model/generators/placement.hpp"
#include "compute/model/physics/field_potentials.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scene_text.hpp"
#include "tests/support/thread_ranks.hpp"

namespace polyglow {
namespace {

double mass_inside(const Particles& particles, double radius) {
  double mass = 0;
  for (const Particle& particle : particles)
    mass += glm::length(particle.position) < radius ? particle.mass : 0;
  return mass;
}

TEST(KingModel, HasThePublishedConcentrations) {
  // They are those of King (1966), table 2.
  for (const auto& [w0, concentration] : {std::pair{3.0, 0.672}, {6.0, 1.255}, {9.0, 2.119}}) {
    const KingModel model(w0);
    EXPECT_NEAR(std::log10(model.tidal_radius() / model.core_radius()), concentration, 0.004) << w0;
  }
}

TEST(KingModel, GivesParticlesWithItsProfileAndItsCentralDensity) {
  const Particles stars =
      built_from("count = 20000\n[[component]]\nmodel = 'king'\nw0 = 6\nmass = 3\nradius = 2").particles;
  const KingModel model(6);
  EXPECT_NEAR(mass_inside(stars, 2), 1.5, 0.03);
  EXPECT_NEAR(mass_inside(stars, 2 * model.tidal_radius()), 3, 1e-9);
  // Near the centre, the density is nearly that of the modified Hubble law.
  EXPECT_NEAR(model.density(model.core_radius()) / model.density(0), std::pow(2, -1.5), 0.03);
  for (const double radius : {0.3, 0.6, 2.0, 4.0})
    EXPECT_NEAR(mass_inside(stars, 2 * radius) / 3, king_mass_profile(6)(radius), 0.008) << radius;
}

TEST(NfwModel, HasTheAnalyticMassWithinHalfOfItsVirialRadius) {
  const Particles halo =
      built_from("count = 40000\n[[component]]\nmodel = 'nfw'\nconcentration = 12\nmass = 5\nradius = 2")
          .particles;
  const auto analytic = [](double x) { return std::log1p(x) - x / (1 + x); };
  for (const double x : {0.5, 1.0, 3.0, 6.0})
    EXPECT_NEAR(mass_inside(halo, 2 * x) / 5 / (analytic(x) / analytic(12)), 1, 0.04) << x;
  EXPECT_NEAR(bulk_of(halo).mass, 5, 1e-9);
  EXPECT_EQ(halo.front().component.type, ParticleType::halo);
}

TEST(GalaxyModel, TakesItsOwnMassesAndToomreQ) {
  const std::string galaxy = "count = 10000\n[[component]]\nmodel = 'galaxy'\nradius = 2\ndisk_mass = 3\n";
  const Particles all = built_from(galaxy + "bulge_mass = 0.6\nhalo_mass = 15\ntoomre_q = 1").particles;
  const Particles disk = of_type(all, ParticleType::disk);
  EXPECT_NEAR(bulk_of(disk).mass, 3, 1e-9);
  EXPECT_NEAR(bulk_of(of_type(all, ParticleType::bulge)).mass, 0.6, 1e-9);
  EXPECT_NEAR(bulk_of(of_type(all, ParticleType::halo)).mass, 15, 1e-9);
  EXPECT_NEAR(mass_inside(disk, 4) / 3, 1 - 3 * std::exp(-2), 0.02);
  const auto radial_dispersion = [](const Particles& stars) {
    double sum = 0;
    for (const Particle& star : stars)
      sum += std::pow(glm::dot(glm::dvec2(star.velocity), glm::normalize(glm::dvec2(star.position))), 2);
    return std::sqrt(sum / static_cast<double>(stars.size()));
  };
  const Particles hot = of_type(
      built_from(galaxy + "bulge_mass = 0.6\nhalo_mass = 15\ntoomre_q = 2").particles, ParticleType::disk);
  EXPECT_NEAR(radial_dispersion(hot) / radial_dispersion(disk), 2, 0.03);
  EXPECT_EQ(
      of_type(built_from(galaxy + "bulge_mass = 0\nhalo_mass = 0").particles, ParticleType::disk).size(),
      10000);
}

TEST(StellarPopulation, FollowsItsMassFunction) {
  const auto between = [](const Particles& stars, double least, double most) {
    return static_cast<double>(std::ranges::count_if(
        stars, [&](const Particle& star) { return star.mass >= least && star.mass < most; }));
  };
  const std::string cluster = std::string(in_pc) + "count = 40000\n[[component]]\nmodel = 'plummer'\n";
  const Particles kroupa = built_from(cluster + "mass_function = 'kroupa'").particles;
  EXPECT_EQ(between(kroupa, 0.08, 100), 40000);
  EXPECT_NEAR(between(kroupa, 0.2, 0.4) / between(kroupa, 0.1, 0.2), std::pow(2, -0.3), 0.03);
  EXPECT_NEAR(between(kroupa, 1, 2) / between(kroupa, 0.5, 1), std::pow(2, -1.3), 0.025);
  EXPECT_NEAR(StellarPopulation{MassFunction::kroupa}.mean_mass(), 0.574, 0.001);
  const Particles salpeter =
      built_from(cluster + "mass_function = 'salpeter'\nleast_mass = 1\nmost_mass = 8").particles;
  EXPECT_NEAR(between(salpeter, 2, 4) / between(salpeter, 1, 2), std::pow(2, -1.35), 0.015);
  EXPECT_NEAR(bulk_of(built_from(cluster + "mass_function = 'kroupa'\nmass = 700").particles).mass, 700,
              1e-8);
}

TEST(StellarPopulation, HasBoundBinariesAndTheSameStarsOnAnyRanks) {
  const std::string text =
      "count = 1001\n[[component]]\nmodel = 'king'\nmass_function = 'kroupa'\nbinary_fraction = "
      "0.8\nleast_axis = 1e-4\nmost_axis = 1e-3";
  const Snapshot cluster = built_from(text);
  const std::size_t pairs = StellarPopulation{.binary_fraction = 0.8}.binaries(1001);
  EXPECT_NEAR(static_cast<double>(pairs) / static_cast<double>(1001 - pairs), 0.8, 0.002);
  double squared_eccentricities = 0;
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    const Particle& a = cluster.particles[2 * pair];
    const Particle& b = cluster.particles[2 * pair + 1];
    const Orbit orbit = orbit_of(a.position - b.position, a.velocity - b.velocity, a.mass + b.mass);
    ASSERT_THAT(orbit.semi_major_axis, testing::AllOf(testing::Gt(0.9999e-4), testing::Lt(1.0001e-3)));
    squared_eccentricities += orbit.eccentricity * orbit.eccentricity;
  }
  EXPECT_NEAR(squared_eccentricities / static_cast<double>(pairs), 0.95 * 0.95 / 2, 0.03);
  EXPECT_EQ(cluster.sampled_groups, 0);
  // Three ranks divide a pair between them.
  on_ranks(3, [&](Communicator& ranks) {
    EXPECT_TRUE(gathered(built_from(text, ranks)).particles == cluster.particles);
  });
}

TEST(FieldModels, AgreeWithGalaAndWithTheirGradients) {
  // The values are those of gala 1.11.
  std::vector<ExternalField> galaxy{{.model = FieldModel::milky_way}};
  EXPECT_THAT(complaint([&] { size_milky_way(galaxy, {}); }), testing::HasSubstr("this input has none"));
  const PhysicalUnits units{1e3 * parsec, solar_mass, 1e5};
  size_milky_way(galaxy, units);
  const double constant = units.gravitational_constant();
  for (const auto& [radius, speed] : {std::pair{1.0, 153.0818}, {8.0, 231.7614}, {100.0, 172.0685}})
    EXPECT_NEAR(std::sqrt(-radius * field_force(galaxy, {radius, 0, 0}, constant).acceleration.x), speed,
                2e-4);
  EXPECT_NEAR(field_force(galaxy, {3, 4, 2}, constant).potential, -173747.02, 0.05);

  const ExternalField bar{.model = FieldModel::bar,
                          .mass = 2,
                          .radius = 3.5,
                          .height = 0.3,
                          .width = 0.5,
                          .angle = 30,
                          .pattern_speed = 2};
  const double quarter_turn = (std::numbers::pi / 2 - glm::radians(30.0)) / 2;
  EXPECT_NEAR(field_force({bar}, {-1, 3, 4}, 1, quarter_turn).potential, -0.357105318182547, 1e-13);
  const ExternalField halo{.model = FieldModel::logarithmic, .radius = 2, .speed = 3, .axes = {1, 0.5, 0.8}};
  EXPECT_NEAR(field_force({halo}, {2, 1, 1.6}, 1).potential, 4.5 * std::log(4), 1e-13);
  const ExternalField triaxial{
      .model = FieldModel::triaxial_nfw, .mass = 2, .radius = 3, .axes = {1, 0.5, 0.8}, .angle = 90};
  EXPECT_NEAR(field_force({triaxial}, {1.5, 0, 3.2}, 1).potential, -2 * std::log(8.0 / 3) / 5, 1e-13);
  for (const ExternalField& field : {bar, halo, triaxial}) {
    for (const glm::dvec3 point : {glm::dvec3(0.4, -0.3, 0.2), {-9, 2, -1}}) {
      const auto at = [&](glm::dvec3 place) { return field_force({field}, place, 1, 0.7); };
      const glm::dvec3 nudge{1e-5, 2e-5, -3e-5};
      EXPECT_NEAR((at(point - nudge).potential - at(point + nudge).potential) / 2,
                  glm::dot(at(point).acceleration, nudge), 1e-12);
    }
  }
}

TEST(SceneOrbits, ThroughAPositionAreTheConicsOfPointMasses) {
  const std::string sun =
      "[[component]]\nmodel = 'point'\nmass = 3\nposition = [1, 1, 1]\nvelocity = [0, 0, "
      "2]\n[[component]]\nmodel = 'point'\nposition = [5, 1, 4]\n";
  for (const double eccentricity : {0.7, 0.999, 2.5}) {
    const Particles pair =
        built_from(sun + fmt::format("orbit = {{ pericentre = 2, eccentricity = {} }}", eccentricity))
            .particles;
    const glm::dvec3 apart = pair[1].position - pair[0].position;
    const Orbit orbit = orbit_of(apart, pair[1].velocity - pair[0].velocity, 4);
    EXPECT_EQ(pair[1].position, glm::dvec3(5, 1, 4));
    EXPECT_NEAR(orbit.eccentricity, eccentricity, 1e-9);
    EXPECT_NEAR(orbit.semi_major_axis * (1 - orbit.eccentricity), 2, 1e-6);
    EXPECT_LT(glm::dot(apart, pair[1].velocity - pair[0].velocity), 0);
  }
  const Particles circling = built_from(sun + "orbit = { circular = true, inclination = 180 }").particles;
  EXPECT_LT(glm::distance(circling[1].velocity, {0, -std::sqrt(0.8), 2}), 1e-12);
}

TEST(SceneOrbits, InFieldsAndAboutSpheresTurnWhereTheyShould) {
  const auto distances = [](const std::string& text) {
    const Scene scene = parse_scene({text, {}}).scene;
    const auto paths = predict_paths(scene, place_parts(scene));
    glm::dvec2 range(HUGE_VAL, 0);
    for (const glm::dvec3 point : paths.back())
      range = {std::min(range.x, glm::length(point)), std::max(range.y, glm::length(point))};
    return range;
  };
  const std::string tracer = "[[component]]\nmodel = 'point'\nmass = 0\nposition = [0, 18, 0]\n";
  for (const std::string& centre : {std::string(in_kpc) + "[[field]]\nmodel = 'milky-way'\n",
                                    std::string("[[component]]\nmodel = 'nfw'\nradius = 4\n")}) {
    EXPECT_LT(
        glm::distance(distances(centre + tracer + "orbit = { pericentre = 6, eccentricity = 0.5 }"), {6, 18}),
        0.03);
    EXPECT_LT(glm::distance(distances(centre + tracer + "orbit.circular = true"), {18, 18}), 0.03);
  }
}

TEST(SceneOrbits, AndModelsThatCannotBeAreRefused) {
  const std::string two =
      "[[component]]\nmodel = 'point'\n[[component]]\nmodel = 'point'\nposition = [9, 0, 0]\n";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {two + "orbit = { pericentre = 1, eccentricity = 0.5 }",
            "component 2 is 9 from the centre of its orbit, whose apocentre is 3"},
           {two + "orbit = { pericentre = 1 }", "needs its eccentricity"},
           {two + "orbit = { circular = true, about = 2 }", "about must be"},
           {two + "orbit = { circular = true, about = 'fields' }", "no field to orbit in"},
           {"[[field]]\nmodel = 'logarithmic'\nspeed = 1\nradius = 1\n" + two +
                "orbit = { pericentre = 1, eccentricity = 1 }",
            "an eccentricity below 1"},
           {"[[component]]\nmodel = 'galaxy'\nmass = 2\nhalo_mass = 1", "line 3: a galaxy has a mass, or"},
           {"[[component]]\nmodel = 'king'\nw0 = 20", "w0 must be from 0.5 to 12"},
           {"[[component]]\nmodel = 'king'\nmass_function = 'kroupa'\nleast_mass = 200",
            "least_mass must be below"},
           {"[[component]]\nmodel = 'disk'\ntracers = true", "add a [[field]]"}})
    EXPECT_THAT(complaint([&, &own = text] { built_from(own); }), testing::HasSubstr(message));
}

}  // namespace

}  // namespace polyglow
