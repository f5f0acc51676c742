#include "compute/model/generators/generators.hpp"

#include <gtest/gtest.h>

#include <random>

#include "compute/model/parallel.hpp"

namespace polyglow {
namespace {

TEST(MersenneTwister, GivesTheStandardsNumbers) {
  for (const std::uint64_t seed : {std::uint64_t{0}, std::uint64_t{5489}, UINT64_MAX}) {
    MersenneTwister own(seed);
    std::mt19937_64 standard(seed);
    for (const std::uint64_t skipped : {0U, 1U, 309U, 0U, 311U, 312U, 313U, 100'000U}) {
      own.discard(skipped);
      standard.discard(skipped);
      for (std::size_t k = 0; k <= skipped % 700; ++k) ASSERT_EQ(own(), standard());
    }
  }
}

TEST(Generators, GiveOnManyThreadsWhatOneWouldDraw) {
  Random whole(7);
  const Particles ring = make_particles(draw_ring, 50'001, whole, 0.5);
  // A particle of a ring takes two numbers: for the square of its radius, and for its angle.
  Random serial(7);
  for (const Particle& particle : ring) {
    const double radius = std::sqrt(std::lerp(0.25, 1.0, serial.uniform()));
    ASSERT_EQ(particle.position.x, radius * std::cos(serial.angle()));
  }
  EXPECT_EQ(whole.uniform(), serial.uniform());
}

TEST(ParallelPasses, FindTheFirstRowAndCountEachOnce) {
  for (const std::size_t count : {std::size_t{0}, std::size_t{5}, 3 * rows_for_thread + 1}) {
    EXPECT_EQ(count_rows_where(count, [](std::size_t row) { return row % 2 == 0; }), (count + 1) / 2);
    EXPECT_EQ(first_row_where(count, [&](std::size_t row) { return row >= count / 2; }), count / 2);
    EXPECT_EQ(first_row_where(count, [](std::size_t /*row*/) { return false; }), count);
  }
}

}  // namespace
}  // namespace polyglow
