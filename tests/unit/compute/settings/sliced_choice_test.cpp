// Ranks that each have a slice of a system must find and choose exactly what one process does.
#include <gmock/gmock.h>

#include "compute/model/generators/generators.hpp"
#include "compute/settings/automatic/choice.hpp"
#include "compute/settings/automatic/error_check.hpp"
#include "compute/settings/preferences.hpp"
#include "compute/settings/survey/time_scales.hpp"
#include "tests/support/random_systems.hpp"
#include "tests/support/thread_ranks.hpp"

namespace polyglow {
namespace {

class SlicedChoice : public testing::Test {
 protected:
  /// The tree of a system of this size is divided among the ranks.
  static constexpr std::size_t large = DividedTree::most_on_one_rank + 1000;

  struct Findings {
    std::vector<FoundComponent> components;
    std::vector<TimeScales> scales;
    Parameters parameters;
    std::vector<std::size_t> watched;
    std::vector<std::size_t> places;  ///< The place of each particle's component.
    std::vector<double> softenings;
    std::size_t most_points = 0;  ///< The most points of the tree that any rank has.

    [[nodiscard]] const FoundComponent& component_of(std::size_t index) const {
      return components[places[index]];
    }
  };

  static Findings find(const Snapshot& system, const Preferences& wanted) {
    const Survey survey(system, 1);
    Findings found{survey.components(), {}, choose_parameters({wanted}, system, {1e10}, &survey), {}, {}, {}};
    found.scales = find_time_scales(survey, found.parameters, system.softenings);
    const ErrorCheck check(system, found.parameters);
    found.watched.assign(check.watched().begin(), check.watched().end());
    for (std::size_t row = 0; row < system.particles.size(); ++row)
      found.places.push_back(
          static_cast<std::size_t>(&survey.component_of(row) - survey.components().data()));
    found.places = system.ranks().gather(found.places);
    const std::span<const double> chosen = found.parameters.chosen_softenings.values();
    found.softenings = system.ranks().gather(std::vector(chosen.begin(), chosen.end()));
    found.most_points = system.ranks().most(survey.tree().points().size());
    return found;
  }

  static void expect_equal(const Findings& actual, const Findings& expected) {
    const auto of_component = [](const FoundComponent& own) {
      return std::tuple(own.label.index(), own.nature, own.marked_as_samples, own.count, own.mass, own.size,
                        own.speed, own.spacing, own.softening, own.central_body);
    };
    const auto of_scales = [](const TimeScales& own) {
      return std::array{own.typical, own.orbit,     own.fastest_orbit, own.binary_orbit,
                        own.step,    own.step_rate, own.depth,         own.encounter_depth};
    };
    ASSERT_EQ(actual.components.size(), expected.components.size());
    for (std::size_t k = 0; k < expected.components.size(); ++k) {
      EXPECT_EQ(of_component(actual.components[k]), of_component(expected.components[k]));
      EXPECT_EQ(actual.components[k].probes, expected.components[k].probes);
      EXPECT_EQ(of_scales(actual.scales[k]), of_scales(expected.scales[k]));
    }
    EXPECT_EQ(choice_lines(actual.parameters), choice_lines(expected.parameters));
    EXPECT_TRUE(actual.parameters == expected.parameters);
    EXPECT_EQ(actual.watched, expected.watched);
    EXPECT_EQ(actual.places, expected.places);
    EXPECT_EQ(actual.softenings, expected.softenings);
  }

  /// Returns what one process finds.
  static Findings expect_same_on_ranks(const Snapshot& whole, const Preferences& wanted = {}) {
    Findings expected = find(whole, wanted);
    for (const std::size_t count : {2U, 3U, 5U}) {
      SCOPED_TRACE(testing::Message() << count << " ranks");
      std::vector<Findings> found(count);
      on_ranks(count, [&](Communicator& ranks) {
        found[ranks.place().rank] = find(divided_among(whole, ranks), wanted);
      });
      for (const Findings& own : found) expect_equal(own, expected);
      if (whole.count() >= large) {
        EXPECT_LT(found.front().most_points, whole.count() / count * 6 / 5);
      }
    }
    return expected;
  }

  Particles sphere(std::size_t count, double mass = 1, double radius = 1) {
    return plummer_sphere(count, mass, radius, random);
  }

  /// Spreads every kind of particle over all slices.
  void shuffle(std::span<Particle> particles) {
    for (std::size_t k = particles.size(); k > 1; --k)
      std::swap(particles[k - 1],
                particles[static_cast<std::size_t>(random.uniform() * static_cast<double>(k))]);
  }

  Random random{1};
};

TEST_F(SlicedChoice, FindsASmallClumpDespiteAFarOutlier) {
  Snapshot system{sphere(large)};
  append(system.particles, sphere(400, 400.0 / large, 0.001), {3, 0, 0});
  system.particles[5].position = {1e9, -3e8, 2e7};
  shuffle(std::span(system.particles).first(system.count() - 1));
  const Findings found = expect_same_on_ranks(system);
  EXPECT_NEAR(static_cast<double>(found.component_of(system.count() - 1).count), 400, 20);
  EXPECT_FALSE(found.softenings.empty());
}

TEST_F(SlicedChoice, KeepsTheOwnSofteningsOfSomeSpecies) {
  Snapshot system{make_particles(draw_galaxy, large, random, 0.05, {})};
  // The first slices know all of their softenings, and the last knows none.
  system.softenings.resize(large);
  for (std::size_t i = 0; i < large * 2 / 3; ++i) system.softenings[i] = i % 3 == 0 ? 0.02 : 0.09;
  const Findings found = expect_same_on_ranks(system);
  EXPECT_GE(found.components.size(), 3);
  EXPECT_FALSE(found.parameters.automatic.inputs_softening);
  EXPECT_GT(found.watched.size(), 4 * 64);
}

TEST_F(SlicedChoice, FindsBinariesWhoseMembersAreInDifferentSlices) {
  for (const std::size_t count : {1U, 40U}) {
    Snapshot system{sphere(large)};
    for (std::size_t k = 0; k < count; ++k) {
      std::swap(system.particles.front(), system.particles[100 * (k + 1)]);
      make_first_a_binary(system.particles, 1e-5, random);
    }
    std::swap(system.particles.front(), system.particles.back());
    const Findings found = expect_same_on_ranks(system);
    EXPECT_EQ(found.component_of(1).nature, Nature::binaries);
    EXPECT_EQ(found.component_of(large / 2).nature, count == 1 ? Nature::samples : Nature::binaries);
  }
}

TEST_F(SlicedChoice, FindsTheStarsAboutTwoBlackHoles) {
  Snapshot system{{{.mass = 0.02}}};
  add_orbiters(system.particles, 50, 1.0 / large, 0.01, 0.02, 0.3, random);
  append(system.particles, sphere(large));
  system.particles.push_back({.mass = 0.005, .position = {1, 0.5, 0}});
  std::swap(system.particles.front(), system.particles[large / 2]);
  const Findings found = expect_same_on_ranks(system);
  EXPECT_EQ(found.component_of(1).nature, Nature::orbiting);
  EXPECT_EQ(found.component_of(1).central_body, large / 2);
  EXPECT_TRUE(found.parameters.block_steps);
}

TEST_F(SlicedChoice, FindsThePartnersOfTracers) {
  Snapshot planets{{{.mass = 1}}};
  add_orbiters(planets.particles, 4, 1e-3, 0.4, 0.9, 0.1, random);
  append(planets.particles, make_particles(draw_ring, large, random, 0.3));
  shuffle(planets.particles);
  EXPECT_FALSE(expect_same_on_ranks(planets, {.solver = SolverKind::tree}).softenings.empty());

  Snapshot clusters{sphere(3000, 1, 0.1)};
  append(clusters.particles, sphere(2000, 0.1, 0.01), {0.6, 0, 0});
  append(clusters.particles, make_particles(draw_ring, large - 5000, random, 0.1));
  EXPECT_FALSE(expect_same_on_ranks(clusters).softenings.empty());
}

TEST_F(SlicedChoice, SharesOutParticlesThatCoincide) {
  Snapshot system{make_unequal_plummer(large, random)};
  for (std::size_t i = 0; i < large; ++i) {
    if (i % 10 < 7) system.particles[i].position = {0.3, 0.2, -0.4};
    if (i % 10 == 7) system.particles[i].position = {-0.1, 0, 0};
  }
  expect_same_on_ranks(system);
  for (Particle& particle : system.particles) particle.position = {1, 2, 3};
  expect_same_on_ranks(system);
}

TEST_F(SlicedChoice, BreaksTheTiesOfALattice) {
  Snapshot system{sphere(std::size_t{41} * 41 * 41)};
  for (std::size_t i = 0; i < system.count(); ++i)
    system.particles[i].position = glm::uvec3(i % 41, i / 41 % 41, i / 41 / 41);
  expect_same_on_ranks(system);
}

TEST_F(SlicedChoice, TreatsSmallSystemsAlike) {
  for (const std::size_t count : {3U, 5U, 40U, 900U, 5000U}) {
    Snapshot system{sphere(count)};
    make_first_a_binary(system.particles, 1e-5, random);
    expect_same_on_ranks(system);
  }
}

TEST_F(SlicedChoice, ChoosesAgain) {
  Snapshot first{sphere(9000)};
  append(first.particles, sphere(400, 400.0 / 9000, 0.001), {3, 0, 0});
  const Snapshot second{sphere(first.count(), 1, 5)};
  const auto choose = [&](Communicator& ranks) {
    const Snapshot system = divided_among(first, ranks);
    const Parameters chosen = choose_parameters({}, system, {1e10});
    Preferences wanted = preferences_for(chosen);
    wanted.accuracy = 5e-4;
    return std::array{choose_again({wanted}, chosen, system, {1e10}),
                      choose_for_other_particles(chosen, divided_among(second, ranks), {1e10})};
  };
  const auto expected = choose(one_rank());
  on_ranks(3, [&](Communicator& ranks) { EXPECT_TRUE(choose(ranks) == expected); });
}

}  // namespace
}  // namespace polyglow
