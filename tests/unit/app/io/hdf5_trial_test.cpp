#include "app/io/hdf5/hdf5_trial.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "app/io/formats/snapshot_file.hpp"
#include "app/io/formats/snapshot_output.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/messages.hpp"
#include "tests/support/process.hpp"

namespace polyglow {
namespace {

using testing::HasSubstr;

class Hdf5TrialOutcome : public testing::Test {
 protected:
  /// Reads a valid file, with this shell script in the place of the child.
  void read_with_child(const std::string& script, const ReadOptions& options = {}) {
    const std::string child = scratch.write("child", "#!/bin/sh\n" + script);
    std::filesystem::permissions(child, std::filesystem::perms::owner_all);
    SnapshotOutput(scratch / "a.hdf5", {}).write({{{0, 1}}});
    const Hdf5Trials trials(child);
    read_snapshot(scratch / "a.hdf5", options);
  }

  Scratch scratch;
};

TEST_F(Hdf5TrialOutcome, NamesTheObjectAtACrashOrAnEndlessLoop) {
  for (const std::string signal : {"SEGV", "PROF"}) {
    EXPECT_THAT(complaint([&] {
                  read_with_child("ulimit -c 0; echo it; echo /Header/Time; kill -" + signal + " $$");
                }),
                HasSubstr("a.hdf5: HDF5 broke down while reading /Header/Time; the file is damaged"));
  }
}

TEST_F(Hdf5TrialOutcome, DoesNotBlameTheFileIfTheChildIsKilledOrCannotStart) {
  EXPECT_THAT(complaint<std::runtime_error>([&] { read_with_child("echo it; kill -TERM $$"); }),
              HasSubstr("was ended by signal 15"));
  EXPECT_THAT(complaint<std::runtime_error>([&] { read_with_child("echo no library >&2; exit 127"); }),
              HasSubstr("did not start: no library"));
}

TEST_F(Hdf5TrialOutcome, CanBeCancelled) {
  const ReadOptions options{.on_progress = [](double) { throw std::logic_error("cancelled"); }};
  EXPECT_EQ(complaint<std::logic_error>([&] { read_with_child("exec sleep 1000", options); }), "cancelled");
}

TEST(Hdf5Trial, PassesLargeFilesAndFindsDamageInTheirLastChunk) {
  Snapshot snapshot;
  for (int i = 0; i < 40'000; ++i) snapshot.particles.push_back({i, 1, {std::sin(i), 0, 0}});
  const Scratch scratch;
  const std::string path = scratch / "a.hdf5";
  const Hdf5Trials trials(built("polyglow"));
  for (const bool compress : {false, true}) {
    SnapshotOutput(path, {.compress = compress}).write(snapshot);
    EXPECT_TRUE(read_snapshot(path).snapshot.particles == snapshot.particles);
  }
  std::string bytes = contents(path);
  // The positions fill nearly all of the file, so this byte is in the last of their three chunks.
  bytes.at(bytes.size() / 10 * 9) ^= 1;
  const std::string changed = scratch.write("changed", bytes);
  EXPECT_THAT(complaint([&] {
                try_hdf5_in_child({changed, {"", "whole"}});
              }),
              HasSubstr("HDF5 cannot read /PartType4/Coordinates"));
  expect_one_message(run_polyglow({"info", changed}), 2, "changed: HDF5 cannot read /PartType4/Coordinates");
}

}  // namespace
}  // namespace polyglow
