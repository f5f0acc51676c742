// Tests what holds for every format on seeded random systems, and reads Tipsy and NumPy files that are made
// byte by byte.
#include <gmock/gmock.h>

#include <cstring>

#include "app/io/files/output_file.hpp"
#include "app/io/formats/snapshot_file.hpp"
#include "app/io/formats/snapshot_output.hpp"
#include "app/io/hdf5/hdf5_trial.hpp"
#include "compute/model/generators/random.hpp"
#include "compute/model/option_name.hpp"
#include "compute/model/physics/diagnostics.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/process.hpp"
#include "tests/support/sanitized.hpp"
#include "tests/support/scratch.hpp"

namespace polyglow {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::size_t below(std::size_t end, Random& random) {
  return static_cast<std::size_t>(random.uniform() * static_cast<double>(end));
}

/// A portable snapshot has only what every format can store: Tipsy's types, in order, and 32-bit values.
Snapshot random_snapshot(std::size_t count, bool portable, Random& random) {
  const auto real = [&] {
    return portable ? std::round(4096 * random.normal()) / 64
                    : std::ldexp(random.normal(), static_cast<int>(below(80, random)) - 40);
  };
  const double largest_id = std::array{3.0, 4e9, 9e18}.at(below(3, random));
  const bool equal_masses = random.uniform() < 0.5;
  Snapshot snapshot;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t type = portable ? std::array{0U, 1U, 4U}.at(3 * i / count) : below(9, random);
    snapshot.particles.push_back({static_cast<std::int64_t>(largest_id * random.uniform()) - 1,
                                  equal_masses && type == 1 ? 0.5 : std::abs(real()),
                                  {real(), real(), real()},
                                  {real(), real(), real()},
                                  {static_cast<ParticleType>(type),
                                   static_cast<std::uint8_t>(portable ? 0 : below(group_count, random))}});
    if (!portable) snapshot.softenings.push_back(random.uniform());
  }
  return snapshot;
}

class EveryFormat : public testing::TestWithParam<WriteOptions> {
 protected:
  /// Returns the name of the first file.
  std::string write(const Snapshot& snapshot) {
    const SnapshotOutput output(scratch / "snapshot", GetParam());
    output.write(snapshot);
    lost = output.losses(snapshot).of_particles;
    return output.files().front();
  }

  Scratch scratch;
  Random random{7};
  std::vector<std::string> lost;
};

INSTANTIATE_TEST_SUITE_P(
    Of, EveryFormat,
    testing::Values(WriteOptions{"csv"}, WriteOptions{"tsv"}, WriteOptions{"npy"}, WriteOptions{"hdf5"},
                    WriteOptions{.format = "hdf5", .files = 3, .compress = true}, WriteOptions{"gadget1"},
                    WriteOptions{.format = "gadget1", .files = 4, .big_endian = true, .doubles = true},
                    WriteOptions{"gadget2"}, WriteOptions{"tipsy"}, WriteOptions{"tipsy-native"}),
    [](const auto& one) { return one.param.format.substr(0, 3) + std::to_string(one.index); });

TEST_P(EveryFormat, KeepsEveryBitOrSaysWhatItDrops) {
  for (const std::size_t count : {1U, 2U, 3U, 5U, 17U, 100U, 40'000U}) {
    const Snapshot portable = random_snapshot(count, true, random);
    const Particles same = read_snapshot(write(portable)).snapshot.particles;
    if (GetParam().format == "gadget1" && GetParam().files > 1 && count > 1) {
      EXPECT_THAT(lost, ElementsAre(HasSubstr("the order")));
      Particles sorted = same;
      std::stable_sort(sorted.begin(), sorted.end(), [](const Particle& a, const Particle& b) {
        return a.component.type < b.component.type;
      });
      EXPECT_EQ(sorted, portable.particles);
    } else {
      EXPECT_THAT(lost, IsEmpty());
      EXPECT_EQ(same, portable.particles);
    }

    const Snapshot rich = random_snapshot(count, false, random);
    const Snapshot back = read_snapshot(write(rich)).snapshot;
    EXPECT_EQ(back.particles == rich.particles && back.softenings == rich.softenings, lost.empty());
    EXPECT_EQ(lost.empty(), GetParam().format.size() <= 4);
    EXPECT_NEAR(bulk_of(back.particles).kinetic / bulk_of(rich.particles).kinetic, 1, 1e-6);
  }
}

TEST_P(EveryFormat, KeepsIdsThatNeedAllSixtyFourBits) {
  Snapshot snapshot{.particles = {{INT64_MIN + 5, 1}}, .unsigned_ids = true};
  const Snapshot back = read_snapshot(write(snapshot)).snapshot;
  EXPECT_EQ(back.particles, snapshot.particles);
  EXPECT_TRUE(back.unsigned_ids);
}

TEST_P(EveryFormat, RefusesNegativeMassesAndValuesThatAreNotFinite) {
  Snapshot snapshot = random_snapshot(9, true, random);
  snapshot.particles[8].mass = -1;
  EXPECT_THAT(complaint([&] { read_snapshot(write(snapshot)); }),
              testing::ContainsRegex("(particle [0-9] |line 10:).*negative"));
  snapshot.particles[0].velocity.y = std::nan("");
  EXPECT_THAT(complaint([&] { read_snapshot(write(snapshot)); }),
              testing::ContainsRegex("(particle 1 |line 2:).*finite"));
}

TEST_P(EveryFormat, RefusesOrSurvivesDamageAnywhere) {
  const Hdf5Trials trials(built("polyglow"));
  Snapshot snapshot = random_snapshot(7, true, random);
  // Gadget 1 has no sign that the blocks of gas were cut off.
  std::erase_if(snapshot.particles, [](const Particle& p) { return p.component.type == ParticleType::gas; });
  const std::string path = write(snapshot);
  const std::string whole = contents(path);
  const auto read = [&](const std::string& bytes) {
    std::ofstream(path, std::ios::binary) << bytes;
    return complaint([&] { EXPECT_EQ(first_fault(read_snapshot(path).snapshot), std::nullopt); });
  };
  const bool text = GetParam().format.ends_with("sv");
  const int damages = (GetParam().format == "hdf5" ? 100 : 1000) / (sanitized ? 5 : 1);
  for (int trial = 0; trial < damages; ++trial) {
    const std::string cut = read(whole.substr(0, below(whole.size(), random)));
    EXPECT_TRUE(text || cut.starts_with(path)) << cut;
    std::string changed = whole;
    for (int flips = 1 + trial % 3; flips > 0; --flips)
      changed[below(changed.size(), random)] = static_cast<char>(below(256, random));
    EXPECT_THAT(read(changed), testing::AnyOf("(no error)", testing::StartsWith(path)));
  }
}

TEST(Formats, KeepTheHeaderWhereTheyCan) {
  const Snapshot snapshot{.particles = {{}},
                          .time = 0.25,
                          .gravitational_constant = 3,
                          .box_size = 50,
                          .cosmology = Cosmology{3, 0.3, 0.7, 0.7}};
  const Scratch scratch;
  for (const char* name : {"a.hdf5", "a.gadget", "a.gadget2", "a.csv", "a.npy"}) {
    SnapshotOutput(scratch / name, {}).write(snapshot);
    const Snapshot back = read_snapshot(scratch / name).snapshot;
    EXPECT_EQ(
        std::tie(back.time, back.gravitational_constant, back.box_size, back.cosmology),
        std::tie(snapshot.time, snapshot.gravitational_constant, snapshot.box_size, snapshot.cosmology));
  }
  EXPECT_THAT(complaint([&] { SnapshotOutput(scratch / "a.tipsy", {}).write(snapshot); }),
              HasSubstr(switch_on("as_stored")));
}

TEST(Formats, NeverTurnALargeValueIntoInfinity) {
  const Snapshot cgs{.particles = {{0, 2e43}, {1, 3e43}}};
  const Scratch scratch;
  SnapshotOutput(scratch / "a.gadget", {}).write(cgs);
  EXPECT_EQ(read_snapshot(scratch / "a.gadget").snapshot.particles, cgs.particles);
  EXPECT_THAT(complaint([&] { SnapshotOutput(scratch / "a.tipsy", {}).write(cgs); }),
              HasSubstr("beyond Tipsy"));
}

template <typename... Values>
std::string packed(Values... values) {
  return (std::string(reinterpret_cast<const char*>(&values), sizeof values) + ...);
}

TEST(Tipsy, ReadsEachFamilyWithItsSoftening) {
  const Scratch scratch;
  const std::string motion = packed(1.0F, 2.0F, 3.0F, 4.0F, 5.0F, 6.0F);
  const std::string rows = packed(7.0F) + motion + packed(9.0F, 9.0F, 7.0F, 9.0F, -1.0F) + packed(8.0F) +
                           motion + packed(14.0F, -1.0F) + packed(9.0F) + motion +
                           packed(9.0F, 9.0F, 21.0F, -1.0F);
  for (const std::string& padding : {std::string(), packed(12345)}) {
    const std::string whole = packed(2.5, 3, 3, 1, 1, 1).append(padding).append(rows);
    const Snapshot snapshot = read_snapshot(scratch.write("snap", whole)).snapshot;
    EXPECT_EQ(snapshot.particles, (Particles{{0, 7, {1, 2, 3}, {4, 5, 6}, {ParticleType::gas}},
                                             {1, 8, {1, 2, 3}, {4, 5, 6}, {ParticleType::halo}},
                                             {2, 9, {1, 2, 3}, {4, 5, 6}, {ParticleType::star}}}));
    EXPECT_THAT(snapshot.softenings, testing::Pointwise(testing::DoubleEq(), {5.0, 10.0, 15.0}));
    EXPECT_EQ(snapshot.time, 2.5);
    EXPECT_THAT(complaint([&] { read_snapshot(scratch.write("cut", whole.substr(0, whole.size() - 4))); }),
                HasSubstr("the file ends at byte"));
    SnapshotOutput(scratch / "copy", {"tipsy-native"}).write(snapshot);
    EXPECT_EQ(contents(scratch / "copy").substr(32 + 48 + 28, 4), packed(14.0F));
  }
}

TEST(Tipsy, ReadsDoublesAndIdsFromBonsaiOrBesideIt) {
  const Scratch scratch;
  const std::string path = scratch.write(
      "snap", packed(0.0, 1, 3, 0, 1, 0, 0, 2.0F, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 1.0F, 200'000'001));
  EXPECT_EQ(read_snapshot(path).snapshot.particles,
            (Particles{{200'000'001, 2, {0.1, 0.2, 0.3}, {0.4, 0.5, 0.6}, {ParticleType::halo}}}));
  for (const std::string& ids : {std::string("1\n77\n"), packed(1, 77), packed(1, std::int64_t{77})}) {
    const std::string beside = scratch.write("snap.iord", ids);
    const Loaded loaded = read_snapshot(path);
    EXPECT_EQ(loaded.snapshot.particles[0].id, 77);
    EXPECT_THAT(loaded.files, ElementsAre(path, beside));
  }
}

Loaded read_array(const std::string& type, const std::string& shape, const std::string& data,
                  const std::string& columns = "") {
  const std::string header = "{'descr': " + type + ", 'shape': " + shape + ", }\n";
  const Scratch scratch;
  return read_snapshot(scratch.write("array", std::string("\x93NUMPY\x02\0", 8) +
                                                  packed(static_cast<int>(header.size())) + header + data),
                       {columns});
}

TEST(Npy, ReadsPlainArraysAndRecords) {
  const Particles expected{{0, 1, {2, 3, 4}}, {1, 5, {6, 7, 8}}};
  EXPECT_EQ(read_array("'<f8'", "(2, 4)", packed(1., 2., 3., 4., 5., 6., 7., 8.)).snapshot.particles,
            expected);
  EXPECT_EQ(
      read_array("'<i4', 'fortran_order': True", "(2, 4)", packed(1, 5, 2, 6, 3, 7, 4, 8)).snapshot.particles,
      expected);
  EXPECT_EQ(read_array("'>u2'", "(2, 4)", std::string("\0\2\0\3\0\4\0\1\0\6\0\7\0\10\0\5", 16), "x,y,z,m")
                .snapshot.particles,
            expected);
  const Loaded records = read_array("[('name', '<U1'), ('pos', '<f4', (3,)), ('Mass', '<f8')]", "(2,)",
                                    packed(65, 2.F, 3.F, 4.F, 1., 66, 6.F, 7.F, 8.F, 5.));
  EXPECT_EQ(records.snapshot.particles, expected);
  EXPECT_THAT(records.unread, ElementsAre("name"));
}

TEST(Npy, NamesWhatIsWrong) {
  const auto fault = [](const char* type, const char* shape) {
    return complaint([&] { read_array(type, shape, std::string(128, '\0')); });
  };
  EXPECT_THAT(fault("'<f8'", "(2000000000, 7)"), HasSubstr("before the end of its 2000000000 rows"));
  EXPECT_THAT(fault("'<f8'", "(2, 6)"), HasSubstr(option_name("columns", "id,mass,x,y,z,vx,vy,vz")));
  EXPECT_THAT(fault("'<f8'", "(2, 2, 2)"), HasSubstr("3 dimensions"));
  EXPECT_THAT(fault("'|O'", "(2, 7)"), HasSubstr("the type '|O'"));
  EXPECT_THAT(fault("'<c8'", "(2, 7)"), HasSubstr("save it as float64"));
  EXPECT_THAT(fault("[('a', [('b', '<f8')])]", "(2,)"), HasSubstr("records within records"));
}

TEST(OutputFile, LeavesTheOldFileUnlessCommitted) {
  const Scratch scratch;
  const std::string path = scratch.write("kept", "old");
  OutputFile(path).write("new");
  EXPECT_EQ(contents(path), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch / "."), {}), 1);
}

TEST(OutputFile, RemovesOnlyTheTemporariesThatNoProcessIsWriting) {
  const Scratch scratch;
  const std::string dead = scratch.write(".out.polyglow-12345678.part", "half");
  const OutputFile live(scratch / "out");
  check_output(scratch / "out");
  EXPECT_FALSE(std::filesystem::exists(dead));
  EXPECT_TRUE(std::filesystem::exists(live.temporary()));
}

TEST(OutputFile, ReportsAFullDisk) {
  EXPECT_THAT(complaint<std::runtime_error>([] { SnapshotOutput("/dev/full", {}).write({{Particle()}}); }),
              HasSubstr("No space left"));
}

}  // namespace
}  // namespace polyglow
