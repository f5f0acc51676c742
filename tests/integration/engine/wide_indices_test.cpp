// Systems of over 2^32 particles fit on no test machine. These tests give a few thousand particles the
// indices of such a system, and the tree a short reach.
#include <gtest/gtest.h>

#include "compute/comm/thread_exchange.hpp"
#include "compute/model/statistics.hpp"
#include "compute/particles/sampler.hpp"
#include "compute/splat/picking.hpp"
#include "compute/tree/place_numbering.hpp"
#include "tests/support/systems.hpp"
#include "tests/support/tree_workers.hpp"

namespace polyglow {
namespace {

/// The particle in row 100 has an index whose low word has all bits set.
constexpr std::size_t first_wide_index = (std::size_t{5} << 32U) - 101;

TEST(WideIndices, NameTheParticlesThatAreSampledPickedOrOverflow) {
  ProgramCache programs;
  const Device device(list_devices().front(), programs);
  Particles particles(200, {.mass = 1});
  for (std::size_t row = 0; row < 200; ++row) particles[row].position.x = row < 90 ? 100 : 0;
  for (const std::size_t row : {100U, 150U}) particles[row].velocity.x = 1e6;
  const Shard shard(device, HostState(particles, {}, {}, {}, first_wide_index, true), {0, 200});

  const std::vector<std::size_t> wanted{49, first_wide_index + 3, first_wide_index + 150};
  const std::vector<SampledParticle> sample = Sampler(device, Precision::fp32).pick(shard, wanted);
  ASSERT_EQ(sample.size(), 2);
  EXPECT_EQ(sample[0].position().x, 100);
  EXPECT_EQ(sample[1].velocity.x, 1e6);

  const Projection camera{.eye = {0, 0, 1}, .right = {1, 0, 0}, .up = {0, 1, 0}, .forward = {0, 0, -1}};
  EXPECT_EQ(point_at(device, shard, camera, {100, 100}, {50, 50}, std::vector<float>(component_count))
                .value()
                .input_index,
            first_wide_index + 90);

  StepKernels kernels(device, {.wide_indices = true}, integrator_for(IntegratorKind::leapfrog),
                      ExternalTable(device, {}, {}, 0));
  kernels.predict(shard, {1e30});
  EXPECT_EQ(kernels.take_overflow().value().input_index, first_wide_index + 100);
  EXPECT_FALSE(kernels.take_overflow());
}

TEST(WideIndices, PlacesOverlapAsTheirNumbersDo) {
  constexpr std::size_t reach = PlaceNumbering::longest_reach;
  const Share own{std::size_t{9} << 32U, reach - 1};
  const PlaceNumbering numbering(own.first, reach);
  const auto numbers = [&](Share places) {
    TreeNode node;
    numbering.set_span(node, places);
    EXPECT_LE(std::size_t{node.first} + node.count, UINT32_MAX);
    return Share{node.first, node.count};
  };
  // These are the cells that reach farthest from the worker's range.
  for (const Share cell : {own, Share{own.first + 2 - reach, reach - 1}, Share{own.end() - 1, reach - 1}}) {
    for (std::size_t first = 0; first < max_particles; first += reach / 7) {
      for (const std::size_t count : {std::size_t{1}, reach - 1}) {
        const Share other{first, count};
        EXPECT_EQ(numbers(cell).common_with(numbers(other)).count, cell.common_with(other).count);
      }
    }
    EXPECT_EQ(numbers(cell).common_with(numbers({0, reach})), numbers(cell));
  }
  EXPECT_LT(level_of(max_particles), TREE_LEVELS);
}

TEST(WideIndices, ChangeNoBitOfTheTreeUnderAnySplit) {
  const Particles particles = unequal_cluster(5000);
  // A large softening lets the expansions converge between nodes that overlap, so that only the places keep a
  // cell from attracting itself.
  const Parameters parameters{.softening = 2, .time_step = 0.1, .solver = SolverKind::tree};
  const auto forces_after_a_step = [&](std::vector<double> shares, std::size_t reach) {
    HostState state(particles, {}, parameters, {}, first_wide_index, true);
    Gravity gravity = gravity_in({}, parameters);
    gravity.wide_indices = true;
    gravity.reach = reach;
    ThreadExchange exchange(shares.size());
    TreeWorkers workers(state, gravity, {.shares = std::move(shares), .time_step = 0.1, .replica = false},
                        exchange);
    workers.each(&TreeWorker::find_forces);
    workers.each(&TreeWorker::step);
    workers.download(state);
    return state.forces(first_wide_index);
  };
  const std::vector<Force> plain = forces_after_a_step({1}, 0);
  EXPECT_TRUE(forces_after_a_step({1, 2}, PlaceNumbering::longest_reach) == plain);

  const std::vector<Force> reached = forces_after_a_step(std::vector(7, 1.0), 1100);
  EXPECT_TRUE(forces_after_a_step({3, 1, 3, 2, 3, 0.1, 3, 3, 2}, 1100) == reached);
  std::vector<double> errors;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    errors.push_back(glm::distance(reached[i].acceleration, plain[i].acceleration) /
                     glm::length(plain[i].acceleration));
    EXPECT_NEAR(reached[i].potential / plain[i].potential, 1, 1e-3);
  }
  EXPECT_LT(quantile(errors, 0.99), 2 * parameters.accuracy);
}

}  // namespace
}  // namespace polyglow
