// Tests that the parameters which the program chooses by default give accurate results.
#include <gmock/gmock.h>

#include <glm/geometric.hpp>

#include "app/engine/workers/placement/device_choice.hpp"
#include "app/io/formats/snapshot_file.hpp"
#include "compute/model/generators/generators.hpp"
#include "compute/model/physics/field_potentials.hpp"
#include "tests/support/json.hpp"
#include "tests/support/random_systems.hpp"
#include "tests/support/running.hpp"
#include "tests/support/systems.hpp"

namespace polyglow {
namespace {

enum class CaseMeasure : std::uint8_t { offset, energy, binding, internal_energy, size };

struct DefaultCase {
  const char* name;
  std::string input;
  const char* time;
  CaseMeasure measure;
  double limit;
  std::size_t last_component = 0;  ///< A size is measured over this many particles at the end.
};

std::ostream& operator<<(std::ostream& stream, const DefaultCase& test_case) {
  return stream << test_case.name;
}

std::string default_file(const std::string& name) {
  return POLYGLOW_FIXTURES "/defaults/" + name;
}

/// Returns the largest position error relative to the distance from the origin, leaving out the central body.
/// The expected positions are from REBOUND's IAS15, and for the tracer from SciPy's DOP853.
double worst_offset(const Particles& end, const std::string& input) {
  const std::string file = default_file(std::filesystem::path(input).stem().string() + ".expected.csv");
  const Particles right = read_snapshot(file, {.columns = "x,y,z"}).snapshot.particles;
  double worst = 0;
  for (std::size_t i = right.size() > 1 ? 1 : 0; i < right.size(); ++i)
    worst =
        std::max(worst, glm::distance(end[i].position, right[i].position) / glm::length(right[i].position));
  return worst;
}

class NoOptions : public testing::TestWithParam<DefaultCase> {};

TEST_P(NoOptions, GiveTheRightValue) {
  const DefaultCase& test_case = GetParam();
  const Scratch scratch;
  polyglow_json({"convert", test_case.input, scratch / "start.csv"});
  const Json summary =
      polyglow_json({"run", test_case.input, "--until", test_case.time, "--output", scratch / "end.csv"});
  const Particles start = read_snapshot(scratch / "start.csv").snapshot.particles;
  const Particles end = read_snapshot(scratch / "end.csv").snapshot.particles;
  const Parameters unsoftened{.gravitational_constant = summary["G"]};
  const auto error = [&] {
    switch (test_case.measure) {
      case CaseMeasure::offset:
        return worst_offset(end, test_case.input);
      case CaseMeasure::energy:
        return summary["energy_final"].get<double>() / summary["energy_initial"].get<double>() - 1;
      case CaseMeasure::binding:
        return binding_energy(end) / binding_energy(start) - 1;
      case CaseMeasure::internal_energy:
        return internal_energy(end, unsoftened) / internal_energy(start, unsoftened) - 1;
      default:
        return size_of(std::span(end).last(test_case.last_component)) /
                   size_of(std::span(start).last(test_case.last_component)) -
               1;
    }
  };
  EXPECT_LT(std::abs(error()), test_case.limit);
  EXPECT_TRUE(summary["warnings"].empty());
}

INSTANTIATE_TEST_SUITE_P(
    Cases, NoOptions,
    testing::ValuesIn(std::vector<DefaultCase>{
        {"Comet", default_file("comet.csv"), "62.8", CaseMeasure::offset, 1e-3},
        {"SevenPlanets", default_file("seven_planets.csv"), "365", CaseMeasure::offset, 1e-3},
        {"Asteroids", default_file("asteroids.csv"), "62.83", CaseMeasure::offset, 1e-3},
        {"TracerOrbit", default_file("tracer_orbit.toml"), "3", CaseMeasure::offset, 1e-3},
        {"SolarSystem", "solar-system", "100", CaseMeasure::offset, 1e-3},
        {"Pythagorean", POLYGLOW_EXAMPLES "/pythagorean.csv", "70", CaseMeasure::energy, 1e-6},
        {"Cluster32", default_file("cluster32.csv"), "10", CaseMeasure::energy, 1e-4},
        {"HardBinary", default_file("hard_binary.csv"), "1", CaseMeasure::binding, 0.01},
        {"Binary128", default_file("binary128.csv"), "1", CaseMeasure::binding, 0.01},
        {"OpenCluster", default_file("open_cluster.toml"), "0.0018", CaseMeasure::internal_energy, 0.01},
        {"TwoScales", default_file("two_scales.toml"), "1", CaseMeasure::size, 0.25, 100},
        {"Nucleus", default_file("nucleus.toml"), "2", CaseMeasure::size, 0.25, 500},
        {"ClusterInGalaxy", default_file("cluster_in_galaxy.toml"), "0.02", CaseMeasure::size, 0.25, 500},
        {"ClusterBothSoftenings", default_file("cluster_both_softenings.toml"), "0.02", CaseMeasure::size,
         0.25, 500},
        {"ClusterOwnSoftening", default_file("cluster_own_softening.toml"), "0.02", CaseMeasure::energy,
         1e-3},
        {"Satellite", default_file("satellite.toml"), "0.085", CaseMeasure::size, 0.08, 1000}}));

/// Each seed makes a system of each kind with G = 1, which is then run in random units.
class RandomSystems : public testing::TestWithParam<std::uint64_t> {
 protected:
  /// Runs the system in random units, and returns the particles in the original units. It also sets
  /// `energy_change` and `chosen`, which stays in the random units.
  Particles run(const Particles& start, double time, const std::vector<ExternalField>& fields = {}) {
    const double length = log_uniform(random, 1e-6, 1e15);
    const double mass = log_uniform(random, 1e-3, 1e30);
    const double speed = log_uniform(random, 1e-3, 1e5);
    Request request{.gravitational_constant = speed * speed * length / mass};
    for (const ExternalField& field : fields)
      request.wanted.external_forces.fields.push_back({.model = field.model,
                                                       .mass = field.mass * mass,
                                                       .radius = field.radius * length,
                                                       .height = field.height * length});
    const Snapshot system{rescaled(start, length, mass, speed)};
    const std::vector<DeviceInfo> devices = list_devices();
    chosen = choose_parameters(request, system, hardware_of({{0}}, devices, single_process()));
    Simulation simulation(system, chosen, devices, {{0}});
    run_until(simulation, time * length / speed);
    simulation.check_errors();
    const Particles end = simulation.particles();
    energy_change = internal_energy(end, chosen) / internal_energy(system.particles, chosen) - 1;
    return rescaled(end, 1 / length, 1 / mass, 1 / speed);
  }

  /// Compares a run with the reference integrator. Position errors are relative to the distance from the
  /// central body, or from the centre of the fields.
  void expect_reference(const Particles& start, double time, const std::vector<ExternalField>& fields = {}) {
    const Particles end = run(start, time, fields);
    const Particles right = reference_run(start, {.external_forces = {fields}}, time);
    const glm::dvec3 centre = fields.empty() ? right[0].position : glm::dvec3(0);
    for (std::size_t i = fields.empty() ? 1 : 0; i < start.size(); ++i)
      EXPECT_LT(glm::distance(end[i].position, right[i].position),
                1e-3 * glm::distance(right[i].position, centre))
          << i;
  }

  std::size_t count_between(double low, double high) {
    return static_cast<std::size_t>(log_uniform(random, low, high));
  }

  Random random{GetParam()};
  Parameters chosen;
  double energy_change = 0;
};

TEST_P(RandomSystems, PlanetsAndAComet) {
  Particles system{{.mass = 1, .position = 5.0 * random.direction(), .velocity = random.direction()}};
  for (double axis = 1; system.size() < 2 + GetParam() % 5; axis *= 2)
    add_orbiters(system, 1, log_uniform(random, 1e-7, 1e-3), axis, axis, 0.2, random);
  add_orbiters(system, 1, 0, 2, 4, 0.99, random);
  expect_reference(system, 100);
}

TEST_P(RandomSystems, DebrisAboutAStar) {
  Particles system{{.mass = 1}};
  add_orbiters(system, 1, 1e-3, 5, 6, 0.1, random);
  add_orbiters(system, count_between(50, 150), log_uniform(random, 1e-12, 1e-8), 1, 3, 0.4, random);
  expect_reference(system, 20);
}

TEST_P(RandomSystems, StarsAboutABlackHole) {
  Particles system{{.mass = 1}};
  add_orbiters(system, count_between(30, 80), 1e-6, 1, 10, 0.9, random);
  expect_reference(system, 10);
}

TEST_P(RandomSystems, TracersInAGalaxysFields) {
  Particles system(count_between(1, 40));
  for (Particle& tracer : system)
    tracer = {.position = log_uniform(random, 1, 6) * random.direction(),
              .velocity = 0.5 * random.direction()};
  expect_reference(system, 50,
                   {{.model = FieldModel::nfw, .mass = 8, .radius = 5},
                    {.model = FieldModel::miyamoto_nagai, .mass = 1, .radius = 1, .height = 0.1}});
}

TEST_P(RandomSystems, AClusterWithABinary) {
  Particles system = plummer_sphere(count_between(10, 90), 1, 1, random);
  make_first_a_binary(system, log_uniform(random, 1e-3, 3e-3), random);
  const Particles end = run(system, 0.1);
  const Particles right = reference_run(system, {}, 0.1);
  EXPECT_NEAR(binding_energy(end) / binding_energy(right), 1, 1e-3);
  for (std::size_t i = 0; i < end.size(); ++i)
    EXPECT_LT(glm::distance(end[i].position, right[i].position), 1e-4) << i;
}

TEST_P(RandomSystems, ADenseClusterInOrBesideItsHost) {
  const std::size_t count = count_between(300, 600);
  const double mass = log_uniform(random, 0.003, 0.1);
  const double radius = log_uniform(random, 0.003, 0.02);
  Particles system = plummer_sphere(count_between(3000, 4000), 1, 1, random);
  const double distance = GetParam() % 2 == 0 ? 0 : 2;
  append(system, plummer_sphere(count, mass, radius, random), {distance, 0, 0}, {0, 0.3 * distance, 0});
  const Particles end = run(system, 6 * radius * std::sqrt(radius / mass));
  EXPECT_NEAR(size_of(std::span(end).last(count)) / size_of(std::span(system).last(count)), 1, 0.25);
  EXPECT_LT(std::abs(energy_change), 0.005);
}

TEST_P(RandomSystems, AColdCollapse) {
  run(make_particles(draw_sphere, count_between(150, 1500), random, 0.05 * random.uniform()), 3);
  EXPECT_LT(std::abs(energy_change), 0.005);
  EXPECT_TRUE(chosen.adaptive());
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomSystems, testing::Range<std::uint64_t>(1, 5));

}  // namespace
}  // namespace polyglow
