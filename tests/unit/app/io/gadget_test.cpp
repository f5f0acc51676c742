#include <gmock/gmock.h>

#include "app/io/formats/snapshot_file.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch.hpp"

namespace polyglow {
namespace {

using testing::HasSubstr;

/// Two halo particles with a mass from the table, and a disk particle with one from the block.
template <typename Real, typename Id>
struct SmallFile {
  bool swapped = false;
  std::uint32_t halo_count = 2;
  std::int32_t files = 1;
  Real disk_mass = 0.25;

  template <typename Value>
  [[nodiscard]] std::string encode(std::initializer_list<Value> values) const {
    std::string bytes;
    for (const Value& value : values) {
      std::string one(reinterpret_cast<const char*>(&value), sizeof value);
      if (swapped) std::reverse(one.begin(), one.end());
      bytes += one;
    }
    return bytes;
  }

  [[nodiscard]] std::string record(const std::string& bytes) const {
    const std::string marker = encode({static_cast<std::uint32_t>(bytes.size())});
    return marker + bytes + marker;
  }

  [[nodiscard]] std::string bytes() const {
    std::string header =
        encode<std::uint32_t>({0, halo_count, 1, 0, 0, 0}) + encode<double>({0, 3, 0, 0, 0, 0, 1.5});
    header.resize(124);
    header += encode({files});
    header.resize(256);
    return record(header) + record(encode<Real>({1, 2, 3, 4, 5, 6, 7, 8, 9})) +
           record(encode<Real>({-1, -2, -3, -4, -5, -6, -7, -8, -9})) +
           record(encode<Id>({7, 7, 4'000'000'000})) + record(encode({disk_mass}));
  }
};
using UsualFile = SmallFile<float, std::uint32_t>;

Snapshot read_bytes(const std::string& bytes) {
  const Scratch scratch;
  return read_snapshot(scratch.write("snapshot", bytes)).snapshot;
}

TEST(Gadget, ReadsEveryByteOrderAndWidth) {
  const Particles expected{{7, 3, {1, 2, 3}, {-1, -2, -3}, {ParticleType::halo}},
                           {7, 3, {4, 5, 6}, {-4, -5, -6}, {ParticleType::halo}},
                           {4'000'000'000, 0.25, {7, 8, 9}, {-7, -8, -9}, {ParticleType::disk}}};
  for (const bool swapped : {false, true}) {
    for (const std::string& bytes :
         {UsualFile{swapped}.bytes(), SmallFile<double, std::uint32_t>{swapped}.bytes(),
          SmallFile<float, std::uint64_t>{swapped}.bytes()}) {
      const Snapshot snapshot = read_bytes(bytes);
      EXPECT_EQ(snapshot.particles, expected);
      EXPECT_EQ(snapshot.time, 1.5);
      EXPECT_EQ(snapshot.gravitational_constant, 43007.1);
    }
  }
}

TEST(Gadget, RefusesAFileCutAnywhere) {
  const std::string whole = UsualFile().bytes();
  for (std::size_t size = 4; size < whole.size(); ++size) {
    EXPECT_THAT(complaint([&] { read_bytes(whole.substr(0, size)); }), HasSubstr("the file ends at byte"))
        << size;
  }
}

TEST(Gadget, NamesWhatIsWrong) {
  const auto fault = [](UsualFile file) { return complaint([&] { read_bytes(file.bytes()); }); };
  EXPECT_THAT(fault({.halo_count = 2'000'000'000}), HasSubstr("position block at byte 264"));
  EXPECT_THAT(fault({.files = 2}), HasSubstr("one of 2 files"));
  EXPECT_THAT(fault({.disk_mass = -1}), HasSubstr("particle 3 (id 4000000000) has a negative"));
}

TEST(Gadget, FindsNamedBlocksInAnyOrderAmongUnknownOnes) {
  for (const bool swapped : {false, true}) {
    const UsualFile file{swapped};
    const auto named = [&](const std::string& name, const std::string& bytes) {
      return file.record(name + file.encode({static_cast<std::uint32_t>(bytes.size() + 8)})) +
             file.record(bytes);
    };
    const std::string start = named("HEAD", file.bytes().substr(4, 256)) + named("ODD ", "xyz") +
                              named("MASS", file.encode({0.25})) +
                              named("POS ", file.encode<float>({1, 2, 3, 4, 5, 6, 7, 8, 9}));
    const Scratch scratch;
    const Loaded loaded = read_snapshot(scratch.write("snap", start + named("VEL ", std::string(36, '\0'))));
    EXPECT_EQ(loaded.snapshot.particles.at(2), (Particle{2, 0.25, {7, 8, 9}, {}, {ParticleType::disk}}));
    EXPECT_THAT(loaded.unread, testing::ElementsAre("ODD"));
    EXPECT_THAT(loaded.notes, testing::ElementsAre(HasSubstr("no ID block")));
    EXPECT_THAT(complaint([&] { read_bytes(start); }), HasSubstr("no VEL block"));
  }
}

TEST(Gadget, ReadsAFileWithNoVelocities) {
  const UsualFile file;
  const std::string whole = file.bytes();
  const Particle last = read_bytes(whole.substr(0, 264 + 44) + whole.substr(264 + 88)).particles.at(2);
  EXPECT_EQ(last, (Particle{4'000'000'000, 0.25, {7, 8, 9}, {}, {ParticleType::disk}}));
}

TEST(Gadget, TakesTheParametersThatItsRunSaved) {
  const Scratch scratch;
  static_cast<void>(
      scratch.write("parameters-usedvalues",
                    "SnapshotFileBase   snap\nGravityConstantInternal   1\nSofteningDisk   0.5\n"));
  std::filesystem::create_directory(scratch / "snapdir_000");
  const Snapshot snapshot =
      read_snapshot(scratch.write("snapdir_000/snap_000", UsualFile().bytes())).snapshot;
  EXPECT_EQ(snapshot.gravitational_constant, 1);
  EXPECT_THAT(snapshot.softenings, testing::ElementsAre(0, 0, 0.5));
  EXPECT_EQ(read_snapshot(scratch.write("other", UsualFile().bytes())).snapshot.gravitational_constant,
            43007.1);
  static_cast<void>(scratch.write("other.units", "pos: Mpc a h^-1\n"));
  EXPECT_NEAR(read_snapshot(scratch / "other").snapshot.gravitational_constant, 43.0071, 1e-3);
}

TEST(Gadget, ReadsAllPartsFromAnyOfTheirNames) {
  const Scratch scratch;
  const std::string first = scratch.write("snap.0", UsualFile{.files = 2}.bytes());
  EXPECT_THAT(complaint([&] { read_snapshot(first); }), HasSubstr("snap.1' is missing"));
  const std::string second = scratch.write("snap.1", UsualFile{.files = 2, .disk_mass = 4}.bytes());
  for (const std::string& name : {first, second, scratch / "snap"}) {
    const Particles particles = read_snapshot(name).snapshot.particles;
    ASSERT_EQ(particles.size(), 6);
    EXPECT_EQ(particles[5].mass, 4);
  }
  EXPECT_THAT(complaint([&] {
                read_snapshot(scratch.write("snap.1", UsualFile{.files = 2}.bytes().substr(0, 300)));
              }),
              HasSubstr("snap.1: the file ends at byte 300"));
  EXPECT_THAT(complaint([&] { read_snapshot(first); }), HasSubstr("snap.1': the file ends at byte 300"));
}

}  // namespace
}  // namespace polyglow
