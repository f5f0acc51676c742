// Checkpoints of every version, on any number of ranks.
#include "app/io/checkpoint/checkpoint.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "app/io/checkpoint/particle_tables.hpp"
#include "app/io/formats/hdf5/gadget_hdf5.hpp"
#include "app/io/formats/snapshot_file.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/sanitized.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/thread_ranks.hpp"

namespace polyglow {
namespace {

std::string checkpoint_fixture(int version) {
  return fmt::format(POLYGLOW_FIXTURES "/checkpoint-v{}.hdf5", version);
}

bool has_same_state(const Snapshot& a, const Snapshot& b) {
  const Restart& one = *a.restart;
  const Restart& other = *b.restart;
  return a.particles == b.particles && a.softenings == b.softenings && one.columns == other.columns &&
         one.strides == other.strides && one.parameters == other.parameters &&
         std::ranges::equal(one.parameters.chosen_softenings.values(),
                            other.parameters.chosen_softenings.values()) &&
         one.run_state.clock.step == other.run_state.clock.step &&
         one.run_state.errors.unresolved.first_particle == other.run_state.errors.unresolved.first_particle;
}

TEST(Checkpoint, OfVersion5AlwaysLoads) {
  const Snapshot kept = read_snapshot(checkpoint_fixture(5)).snapshot;
  EXPECT_TRUE(has_same_state(kept, read_snapshot(checkpoint_fixture(4)).snapshot));
  EXPECT_EQ(kept.restart->parameters.chosen_softenings.values().size(), 22);
  EXPECT_EQ(kept.restart->run_state.errors.next_step, 9);
  EXPECT_EQ(kept.restart->run_state.errors.unresolved.first_particle, UnresolvedSteps::none);
}

TEST(Checkpoint, OfVersion6AlwaysLoads) {
  const Snapshot kept = read_snapshot(checkpoint_fixture(6)).snapshot;
  EXPECT_EQ(kept.time, -0.375);
  EXPECT_TRUE(kept.restart->run_state.clock.backwards);
  // The field was sampled from the potential -2 / sqrt(1 + r^2).
  const Force force = kept.restart->parameters.external_forces.fields.at(0).grid->at({1, 1, 1});
  EXPECT_NEAR(force.potential, -1, 1e-5);
  EXPECT_NEAR(force.acceleration.y, -0.25, 1e-4);
}

TEST(Checkpoint, OfEveryVersionIsReadAndWrittenInSlices) {
  const Scratch scratch;
  for (int version = 1; version <= checkpoint_version; ++version) {
    SCOPED_TRACE(version);
    const Snapshot whole = read_snapshot(checkpoint_fixture(version)).snapshot;
    write_gadget_hdf5(scratch / "alone", whole, {});
    EXPECT_TRUE(has_same_state(read_snapshot(scratch / "alone").snapshot, whole));
    for (const std::size_t count : {2U, 3U, 5U}) {
      if (count > whole.count()) continue;
      on_ranks(count, [&](Communicator& ranks) {
        const Snapshot slice = read_snapshot(checkpoint_fixture(version), {.ranks = &ranks}).snapshot;
        EXPECT_TRUE(has_same_state(slice, divided_among(whole, ranks)));
        write_gadget_hdf5(scratch / "together", slice, {});
      });
      EXPECT_TRUE(contents(scratch / "together") == contents(scratch / "alone"));
    }
  }
}

TEST(Checkpoint, KeepsAnUnresolvedParticleBeyond32Bits) {
  Snapshot snapshot = read_snapshot(checkpoint_fixture(5)).snapshot;
  const auto restart = std::make_shared<Restart>(*snapshot.restart);
  restart->run_state.errors.unresolved.first_particle = 5'000'000'000;
  snapshot.restart = restart;
  const Scratch scratch;
  write_gadget_hdf5(scratch / "kept", snapshot, {});
  EXPECT_TRUE(has_same_state(read_snapshot(scratch / "kept").snapshot, snapshot));
}

TEST(Checkpoint, OfVersion5NoticesAnyChangedByte) {
  const std::string whole = contents(checkpoint_fixture(5));
  const Snapshot intact = read_snapshot(checkpoint_fixture(5)).snapshot;
  const Scratch scratch;
  for (std::size_t place = 0; place < whole.size(); place += sanitized ? 499 : 97) {
    std::string bytes = whole;
    bytes[place] ^= 16;
    // Either the file is refused, or the byte was one that nothing uses.
    complaint([&] {
      EXPECT_TRUE(has_same_state(read_snapshot(scratch.write("changed", bytes)).snapshot, intact)) << place;
    });
  }
}

TEST(Checkpoint, ThatIsDamagedInOneSliceIsRefusedOnAllRanks) {
  const Snapshot whole = read_snapshot(checkpoint_fixture(5)).snapshot;
  const Scratch scratch;
  // The changed byte is the lowest of the last particle's position.
  std::string bytes = contents(checkpoint_fixture(5));
  const Hdf5Table positions = checkpoint_tables(whole).front();
  std::string row;
  positions.own.encode({whole.count() - 1, 1}, row);
  bytes.at(bytes.rfind(row)) ^= 1;
  const std::string path = scratch.write("changed", bytes);
  on_ranks(3, [&](Communicator& ranks) {
    EXPECT_THAT(complaint([&] { read_snapshot(path, {.ranks = &ranks}); }),
                testing::HasSubstr("the checkpoint is damaged"));
  });
}

TEST(Checkpoint, HasADigestThatDependsOnTheOrder) {
  Snapshot snapshot{{{0, 1}, {1, 2}}};
  Restart restart;
  visit_device_tables(restart, [](const std::string&, auto& values, std::size_t width, Stored stored) {
    values.resize(2 * width * size_of(stored));
  });
  const std::uint64_t digest = checkpoint_digest(snapshot, restart);
  std::swap(snapshot.particles[0], snapshot.particles[1]);
  EXPECT_NE(checkpoint_digest(snapshot, restart), digest);
}

}  // namespace
}  // namespace polyglow
