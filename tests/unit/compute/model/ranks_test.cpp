#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "compute/model/generators/generators.hpp"
#include "compute/model/generators/scenes.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/physics/diagnostics.hpp"
#include "tests/support/thread_ranks.hpp"

namespace polyglow {
namespace {

TEST(Slices, CoverATableOnceAndKnowTheirOwners) {
  for (const std::size_t count : {std::size_t{3}, std::size_t{4}, std::size_t{1000}, std::size_t{1} << 40U}) {
    on_ranks(3, [&](Communicator& ranks) {
      const Slice slice(count, ranks);
      const Share own = slice.own();
      EXPECT_GT(own.count, 0);
      EXPECT_EQ(ranks.total(own.count), count);
      EXPECT_EQ(slice.owner(own.first), ranks.place().rank);
      EXPECT_EQ(slice.owner(own.end() - 1), ranks.place().rank);
      const std::vector<std::size_t> indices{count - 1, 0, count / 2, 0};
      EXPECT_EQ(slice.pick(indices, [&](std::size_t row) { return own.first + row; }), indices);
    });
  }
  on_ranks(3, [](Communicator& ranks) { EXPECT_EQ(Slice(2, ranks).own(), (Share{0, 2})); });
}

TEST(Slices, OfASnapshotAddUpToIt) {
  Snapshot whole;
  for (int i = 0; i < 11; ++i) {
    whole.particles.push_back({.id = i, .mass = i % 2 * 1.0});
    whole.softenings.push_back(i);
  }
  on_ranks(4, [&](Communicator& ranks) {
    const Snapshot own = divided_among(whole, ranks);
    EXPECT_LE(own.particles.size(), 3);
    EXPECT_EQ(own.particles.front().id, own.first());
    EXPECT_EQ(count_massive(own), 5);
    EXPECT_EQ(gathered(own).particles, whole.particles);
    EXPECT_EQ(gathered(own).softenings, whole.softenings);
  });
}

TEST(Slices, OfASceneAreThoseOfOneProcess) {
  Scene scene{.parts = {}, .count = 700, .recentred = true};
  Random random(3);
  Snapshot file{make_unequal_plummer(50, random)};
  for (std::size_t i = 0; i < 50; ++i) file.softenings.push_back(static_cast<double>(i % 3));
  scene.parts.push_back({.model = Model::file, .file = file});
  for (const Model model :
       {Model::plummer, Model::galaxy, Model::sphere, Model::point, Model::hernquist, Model::ring})
    scene.parts.push_back({.model = model, .orbit = Orbit()});
  const Snapshot whole = build_scene(scene);
  const std::array fractions{0.1, 0.5, 1.0};
  on_ranks(5, [&](Communicator& ranks) {
    Scene own = scene;
    own.parts[0].file = divided_among(file, ranks);
    const Snapshot slice = build_scene(own, ranks);
    const Snapshot expected = divided_among(whole, ranks);
    EXPECT_EQ(slice.particles, expected.particles);
    EXPECT_EQ(slice.softenings, expected.softenings);
    EXPECT_EQ(input_digest(slice, ""), input_digest(whole, ""));
    EXPECT_EQ(bulk_of(slice).angular_momentum, bulk_of(whole).angular_momentum);
    EXPECT_EQ(density_centre(slice), density_centre(whole));
    EXPECT_EQ(lagrangian_radii(slice, {}, fractions), lagrangian_radii(whole, {}, fractions));
  });
}

TEST(Communicators, PassAValueInTurnAndAgreeOnTheFirstError) {
  on_ranks(3, [](Communicator& ranks) {
    const std::size_t rank = ranks.place().rank;
    EXPECT_EQ(ranks.in_turn(std::size_t{7}, [&](std::size_t& digits) { digits = 10 * digits + rank; }), 7012);
    EXPECT_THAT(ranks.all_to_all<std::size_t>({{rank}, {}, {rank, rank}})[1],
                testing::SizeIs(std::array{1, 0, 2}.at(rank)));
    const auto fail = [&] {
      if (rank > 0) throw InputError(std::to_string(rank));
    };
    EXPECT_THAT([&] { ranks.together(fail); }, testing::ThrowsMessage<InputError>("1"));
  });
}

}  // namespace
}  // namespace polyglow
