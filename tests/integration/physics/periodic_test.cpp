// Periodic gravity against Ewald's sums, and comoving steps against exact solutions.
#include <gmock/gmock.h>

#include <complex>
#include <numbers>

#include "app/engine/simulation.hpp"
#include "app/io/scene/scene_file.hpp"
#include "compute/model/analysis/power_spectrum.hpp"
#include "compute/model/generators/random.hpp"
#include "compute/model/physics/reference.hpp"
#include "compute/model/statistics.hpp"
#include "compute/settings/automatic/choice.hpp"
#include "tests/support/running.hpp"

namespace polyglow {
namespace {

using std::numbers::pi;

Snapshot lattice_box(std::size_t side, double length, double redshift, std::uint64_t seed = 1) {
  Scene scene = built_in_scene("cosmic-web").value().scene;
  scene.count = side * side * side;
  scene.seed = seed;
  scene.box.side = length;
  scene.box.redshift = redshift;
  return build_scene(scene);
}

/// Half of the particles are in clumps, one of which lies across a corner of the box.
Snapshot clumped_box() {
  Snapshot box = lattice_box(14, 20, 0);
  Random random(1);
  for (std::size_t k = 0; k < box.particles.size(); k += 2)
    box.particles[k].position = glm::dvec3(0, 7, 11) * static_cast<double>(k % 3) +
                                random.direction() * 2.0 * std::pow(random.uniform(), 2);
  make_periodic(box);
  return box;
}

/// Some particles of a coarse lattice are each split into 512.
Snapshot zoom_box() {
  Snapshot box = lattice_box(10, 50, 30);
  const Particles fine = lattice_box(8, 5, 30).particles;
  const Particles coarse = std::exchange(box.particles, {});
  for (std::size_t k = 0; k < coarse.size(); ++k) {
    if (k != 0 && k != 9 && k != 90 && k != 99) {
      box.particles.push_back(coarse[k]);
      box.particles.back().component.type = ParticleType::disk;
      continue;
    }
    for (Particle own : fine) {
      own.mass = coarse[k].mass / 512;
      own.position += coarse[k].position - 2.5;
      box.particles.push_back(own);
    }
  }
  make_periodic(box);
  return box;
}

std::unique_ptr<Simulation> start(const Snapshot& box, const Preferences& wanted,
                                  const WorkerPlan& plan = {{0}}) {
  return std::make_unique<Simulation>(box, choose_parameters({wanted, box.gravitational_constant}, box, {}),
                                      list_devices(), plan);
}

/// Returns the 99th percentile of the errors, relative to the rms force where a particle's own is smaller.
double ewald_error(Simulation& simulation) {
  const std::vector<Force> forces = simulation.forces();
  std::vector<std::size_t> rows(300);
  for (std::size_t k = 0; k < rows.size(); ++k) rows[k] = k * 7919 % forces.size();
  const std::vector<Force> truth = reference_forces(simulation.particles(), simulation.parameters(), rows);
  double squares = 0;
  for (const Force& own : forces) squares += glm::dot(own.acceleration, own.acceleration);
  const double rms = std::sqrt(squares / static_cast<double>(forces.size()));
  std::vector<double> errors;
  errors.reserve(rows.size());
  for (std::size_t k = 0; k < rows.size(); ++k)
    errors.push_back(glm::distance(forces[rows[k]].acceleration, truth[k].acceleration) /
                     std::max(glm::length(truth[k].acceleration), rms));
  return quantile(errors, 0.99);
}

class PeriodicTree : public testing::TestWithParam<KernelForm> {
 protected:
  static WorkerPlan plan_of(std::size_t workers) {
    WorkerPlan plan{std::vector<std::size_t>(workers)};
    for (std::size_t k = 0; k < workers; ++k) plan.shares.push_back(static_cast<double>(1 + k % 3));
    plan.kernels = GetParam();
    return plan;
  }
};

INSTANTIATE_TEST_SUITE_P(Kernel, PeriodicTree, testing::Values(KernelForm::cpu, KernelForm::gpu),
                         [](const auto& form) { return form.param == KernelForm::cpu ? "cpu" : "gpu"; });

TEST_P(PeriodicTree, MeetsItsAccuracyInYoungClumpedAndZoomedBoxes) {
  for (const Snapshot& box :
       {lattice_box(14, 100, 100), lattice_box(12, 300, 100), clumped_box(), zoom_box()}) {
    const auto simulation = start(box, {.solver = SolverKind::tree}, plan_of(1));
    EXPECT_LT(ewald_error(*simulation), 1e-3) << box.count() << " particles at " << box.time;
    EXPECT_LT(simulation->force_error().value(), 1e-3);
  }
}

TEST_P(PeriodicTree, GivesTheSameBitsWithAReplicaAndWithEssentialTrees) {
  const auto ending = [](std::size_t workers) {
    return outcome(*start(lattice_box(14, 10, 4), {.solver = SolverKind::tree}, plan_of(workers)), 2);
  };
  const auto alone = ending(1);
  EXPECT_TRUE(ending(2) == alone);
  EXPECT_TRUE(ending(9) == alone);
}

TEST(PeriodicTreeWithPlummersKernel, MeetsItsAccuracy) {
  EXPECT_LT(ewald_error(*start(lattice_box(14, 100, 49), {.softening = 0.1, .solver = SolverKind::tree})),
            1e-3);
}

TEST(PeriodicDirectSum, IsEwaldsSumOnAnyWorkers) {
  Snapshot box = lattice_box(5, 30, 1);
  box.particles[3].mass = 0;
  box.particles[4].mass *= 70;
  const auto single = start(box, {.solver = SolverKind::direct});
  EXPECT_LT(ewald_error(*single), 1e-5);
  EXPECT_TRUE(outcome(*single, 2) == outcome(*start(box, {.solver = SolverKind::direct}, {{0, 0}}), 2));
  const auto precise = start(box, {.precision = Precision::fp64});
  EXPECT_LT(ewald_error(*precise), 1e-8);
  const double potential = reference_force(box.particles, 7, precise->parameters()).potential;
  EXPECT_NEAR(precise->forces()[7].potential / potential, 1, 1e-8);
}

TEST(PeriodicDirectSum, TakesDoublePrecisionWhereRoundingWouldSwampTheForces) {
  const auto young = start(lattice_box(6, 3000, 100), {});
  EXPECT_EQ(young->parameters().precision, Precision::fp64);
  EXPECT_LT(ewald_error(*young), 1e-4);
  const auto precision = [](const Snapshot& box, const Preferences& wanted, bool fp64) {
    return choose_parameters({wanted, box.gravitational_constant}, box, {1e9, fp64}).precision;
  };
  EXPECT_EQ(precision(lattice_box(8, 1000, 100), {}, true), Precision::fp64);
  EXPECT_EQ(precision(lattice_box(8, 1000, 100), {}, false), Precision::fp32);
  EXPECT_EQ(precision(lattice_box(8, 1000, 100), {.solver = SolverKind::tree}, true), Precision::fp32);
  EXPECT_EQ(precision(lattice_box(8, 1000, 10), {}, true), Precision::fp32);
  EXPECT_EQ(precision(lattice_box(8, 100, 100), {}, true), Precision::fp32);
  EXPECT_EQ(precision(lattice_box(20, 450, 100), {.solver = SolverKind::direct}, true), Precision::fp64);
}

/// Eight sheets, moved along x by Zel'dovich's solution. Their particles lie so close that each pulls as a
/// uniform plane does. The shells cross when `strength` times the growth since a = 0.02 is 1.
Snapshot plane_wave(const Expansion& universe, double strength, double a) {
  const double amplitude = strength * universe.growth(a) / universe.growth(0.02) / (2 * pi);
  Snapshot box{
      .particles = {},
      .time = a,
      .gravitational_constant = 3 * universe.omega_matter / (8 * pi),
      .box_size = 1,
      .cosmology = Cosmology{1 / a - 1, universe.omega_matter, universe.omega_lambda, 1, swift_conventions}};
  for (int k = 0; k < 8192; ++k) {
    const glm::dvec3 place =
        (glm::dvec3(glm::ivec3(k / 1024, k / 32 % 32, k % 32)) + 0.5) / glm::dvec3(8, 32, 32);
    const glm::dvec3 shift(-amplitude * std::sin(2 * pi * place.x), 0, 0);
    box.particles.push_back(
        {0, 1.0 / 8192, place + shift, a * universe.rate(a) * universe.growth_rate(a) * shift});
  }
  make_periodic(box);
  return box;
}

/// Expects each sheet to be within a thousandth of the wave's amplitude of the exact solution, in position
/// and velocity.
void expect_exact_wave(const Expansion& universe, double strength, double end) {
  const auto simulation = start(plane_wave(universe, strength, 0.02), {.solver = SolverKind::tree});
  run_until(*simulation, end);
  const Particles found = simulation->particles();
  const Particles exact = plane_wave(universe, strength, end).particles;
  const double amplitude = strength * universe.growth(end) / universe.growth(0.02) / (2 * pi);
  const double speed = amplitude * end * universe.rate(end) * universe.growth_rate(end);
  for (std::size_t first = 0; first < found.size(); first += 1024) {
    glm::dvec2 errors(0);
    for (std::size_t k = first; k < first + 1024; ++k)
      errors +=
          glm::dvec2(found[k].position.x - exact[k].position.x, found[k].velocity.x - exact[k].velocity.x) /
          1024.0;
    EXPECT_LT(std::abs(errors.x), 1e-3 * amplitude) << first;
    EXPECT_LT(std::abs(errors.y), 1e-3 * speed) << first;
  }
  EXPECT_EQ(simulation->run_state().errors.tightenings, 0);
}

TEST(ComovingSteps, FollowZeldovichsPlaneWave) {
  expect_exact_wave({1, 0}, 0.1, 0.15);
}

TEST(ComovingSteps, GiveLinearGrowthInFlatOpenAndClosedUniverses) {
  for (const Expansion& universe : {Expansion{0.3, 0.7}, Expansion{0.3, 0}, Expansion{0.9, 0.6}})
    expect_exact_wave(universe, 0.002, 1);
}

TEST(InitialConditions, HaveTheSameLongWavesAtAnyResolution) {
  const Particles coarse = lattice_box(16, 200, 49).particles;
  const Particles fine = lattice_box(24, 200, 49).particles;
  const auto amplitude = [](const Particles& particles, glm::dvec3 wave) {
    std::complex<double> sum;
    for (const Particle& own : particles) sum += std::polar(1.0, 2 * pi / 200 * glm::dot(wave, own.position));
    return sum / static_cast<double>(particles.size());
  };
  for (const glm::dvec3 wave : {glm::dvec3(1, 0, 0), glm::dvec3(-1, 2, 1), glm::dvec3(0, 0, 3)})
    EXPECT_LT(std::abs(amplitude(coarse, wave) / amplitude(fine, wave) - 1.0), 0.05);
  EXPECT_GT(
      std::abs(amplitude(coarse, {1, 0, 0}) / amplitude(lattice_box(16, 200, 49, 2).particles, {1, 0, 0}) -
               1.0),
      0.2);
}

TEST(InitialConditions, HaveTheirSpectrum) {
  const Snapshot box = lattice_box(32, 500, 49);
  const Expansion universe = box_of(box, box.gravitational_constant).expansion.value();
  EXPECT_NEAR(density_parameter_of(box, box.gravitational_constant), 0.31, 1e-9);
  double ratios = 0;
  double waves = 0;
  for (const SpectrumBin& bin : power_spectrum(box).bins) {
    if (bin.wave_number > 0.16) break;
    ratios += static_cast<double>(bin.waves) * bin.power / (*box.linear_spectrum)(bin.wave_number);
    waves += static_cast<double>(bin.waves);
  }
  EXPECT_NEAR(ratios / waves * std::pow(universe.growth(1) / universe.growth(0.02), 2), 1, 0.05);
}

TEST(InitialConditions, OfSecondOrderAreWhatAnEarlierStartEvolvesInto) {
  // With only long waves, the lattice acts as a fluid.
  const auto smooth = [](double redshift) {
    Scene scene = built_in_scene("cosmic-web").value().scene;
    scene.count = 4096;
    scene.box.redshift = redshift;
    scene.parts[0].spectrum = {.table = LinearSpectrum({1e-3, 0.08, 0.081, 10}, {4e4, 4e4, 1e-9, 1e-9})};
    return build_scene(scene);
  };
  const auto simulation = start(smooth(9), {.solver = SolverKind::tree});
  run_until(*simulation, 0.5);
  const Particles evolved = simulation->particles();
  const Particles made = smooth(1).particles;
  const Particles first = smooth(1e4).particles;
  const Particles unmoved = smooth(1e5).particles;
  const Expansion universe = simulation->parameters().box.expansion.value();
  const double growth =
      universe.growth(0.5) / (universe.growth(1 / (1 + 1e4)) - universe.growth(1 / (1 + 1e5)));
  const Box box{80};
  double along = 0;
  double squares = 0;
  for (std::size_t k = 0; k < made.size(); ++k) {
    const glm::dvec3 linear =
        unmoved[k].position + growth * box.shortest(first[k].position - unmoved[k].position);
    const glm::dvec3 second = box.shortest(made[k].position - linear);
    along += glm::dot(box.shortest(evolved[k].position - linear), second);
    squares += glm::dot(second, second);
  }
  EXPECT_NEAR(along / squares, 1, 0.1);
}

}  // namespace
}  // namespace polyglow
