// Tests that several ranks read exactly the slices of what one process reads, and refuse what it refuses.
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "app/io/formats/snapshot_file.hpp"
#include "app/io/formats/snapshot_output.hpp"
#include "app/io/scene/scene_file.hpp"
#include "app/io/text/text_lines.hpp"
#include "compute/model/run/restart.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/thread_ranks.hpp"

namespace polyglow {
namespace {

using testing::HasSubstr;

void expect_slice_of(const Snapshot& whole, const Snapshot& own, Communicator& ranks) {
  const Snapshot expected = divided_among(whole, ranks);
  const auto fields = [](const Snapshot& s) {
    return std::tie(s.particles, s.softenings, s.time, s.gravitational_constant, s.softening, s.unsigned_ids,
                    s.units, s.box_size, s.cosmology, s.view_settings, s.kernel, s.sampled_groups, s.lineage);
  };
  EXPECT_TRUE(fields(own) == fields(expected));
  EXPECT_EQ(own.count(), expected.count());
  EXPECT_EQ(&own.ranks(), &expected.ranks());
  ASSERT_EQ(own.restart == nullptr, expected.restart == nullptr);
  if (!own.restart) return;
  EXPECT_TRUE(own.restart->columns == expected.restart->columns);
  EXPECT_EQ(own.restart->strides, expected.restart->strides);
}

/// Compares 2, 3 and 5 ranks with one process. Returns the error, or else the notes.
std::string read_on_ranks(const std::string& path, const ReadOptions& options = {}) {
  Loaded whole;
  const std::string error = complaint([&] { whole = read_snapshot(path, options); });
  for (const std::size_t count : {2U, 3U, 5U}) {
    on_ranks(count, [&](Communicator& ranks) {
      SCOPED_TRACE(fmt::format("{} on rank {} of {}", path, ranks.place().rank, count));
      ReadOptions shared = options;
      shared.ranks = &ranks;
      Loaded own;
      EXPECT_EQ(complaint([&] { own = read_snapshot(path, shared); }), error);
      const auto findings = [](const Loaded& l) {
        return std::tie(l.format, l.files, l.notes, l.unread, l.header_time);
      };
      EXPECT_EQ(findings(own), findings(whole));
      expect_slice_of(whole.snapshot, own.snapshot, ranks);
    });
  }
  return whole.format.empty() ? error : fmt::format("read: {}", fmt::join(whole.notes, "; "));
}

/// The types alternate, only the last particle has a large id, and only one type has a common mass.
Snapshot interleaved_system(std::size_t count) {
  Snapshot snapshot{.particles = {}, .unsigned_ids = true};
  for (std::size_t i = 0; i < count; ++i) {
    const auto x = static_cast<double>(i);
    const auto type = std::array{ParticleType::star, ParticleType::gas, ParticleType::halo}.at(i % 3);
    snapshot.particles.push_back({i + 1 == count ? INT64_MIN : static_cast<std::int64_t>(7 * i),
                                  type == ParticleType::halo ? 2 : 1 + x,
                                  {x, -x, x / 2},
                                  {1, x, 3},
                                  {type}});
    snapshot.softenings.push_back(i == 0 ? 0.5 : 0);
  }
  return snapshot;
}

/// Makes a table of 60 rows. `row` returns the text of each, with its line end.
template <typename Row>
std::string sixty_rows(std::string text, const Row& row) {
  for (int i = 0; i < 60; ++i) text += row(i);
  return text;
}

TEST(SlicedReading, AgreesOnEveryFixture) {
  for (const auto& entry : std::filesystem::recursive_directory_iterator(POLYGLOW_FIXTURES)) {
    if (entry.is_regular_file() && entry.path().extension() != ".toml") read_on_ranks(entry.path());
  }
}

TEST(SlicedReading, AgreesOnEveryWrittenFormat) {
  for (const std::size_t count : {3U, 31U}) {
    for (const std::string name : {"a.csv", "a.npy", "a.hdf5", "a.gadget", "a.gadget2", "a.tipsy"}) {
      const Scratch scratch;
      SnapshotOutput(scratch / name, {}).write(interleaved_system(count));
      EXPECT_THAT(read_on_ranks(scratch / name), testing::StartsWith("read"));
    }
  }
}

TEST(SlicedReading, AgreesOnSnapshotsInParts) {
  const Scratch scratch;
  for (const auto& [name, part] : {std::pair{"a.hdf5", "a.1.hdf5"}, {"a.gadget", "a.gadget.1"}}) {
    SnapshotOutput(scratch / name, {.files = 4}).write(interleaved_system(50));
    EXPECT_THAT(read_on_ranks(scratch / name), testing::StartsWith("read"));
    EXPECT_THAT(read_on_ranks(scratch / part, {.partial = true}), HasSubstr("only 1 of its 4 files"));
    std::filesystem::remove(scratch / part);
    EXPECT_THAT(read_on_ranks(scratch / name), HasSubstr("is missing"));
  }
}

TEST(SlicedReading, RestoresTheOrderInSeveralBatches) {
  const Scratch scratch;
  const Snapshot whole = interleaved_system(32'769);
  SnapshotOutput(scratch / "a.hdf5", {}).write(whole);
  on_ranks(2, [&](Communicator& ranks) {
    EXPECT_TRUE(read_snapshot(scratch / "a.hdf5", {.ranks = &ranks}).snapshot.particles ==
                divided_among(whole, ranks).particles);
  });
}

TEST(SlicedReading, NamesTheFirstFaultyParticleOfTheWholeFile) {
  const Scratch scratch;
  Snapshot snapshot = interleaved_system(30);
  snapshot.particles[17].mass = snapshot.particles[29].mass = -1;
  for (const std::string name : {"a.npy", "a.hdf5"}) {
    SnapshotOutput(scratch / name, {}).write(snapshot);
    EXPECT_THAT(read_on_ranks(scratch / name), HasSubstr("particle 18 (id 119)"));
  }
}

TEST(SlicedReading, AgreesOnDamagedFiles) {
  const Scratch scratch;
  std::vector<std::string> originals{POLYGLOW_FIXTURES "/files/savez.npz",
                                     POLYGLOW_FIXTURES "/files/savetxt.txt.gz",
                                     POLYGLOW_FIXTURES "/files/nemo_snapshot.bin"};
  for (const std::string name : {"a.csv", "a.npy", "a.gadget2", "a.tipsy"})
    SnapshotOutput(originals.emplace_back(scratch / name), {}).write(interleaved_system(40));
  for (const std::string& original : originals) {
    const std::string bytes = contents(original);
    for (std::size_t place = bytes.size() / 7; place < bytes.size(); place += bytes.size() / 3) {
      read_on_ranks(scratch.write("cut", bytes.substr(0, place)));
      read_on_ranks(scratch.write("changed", std::string(bytes).replace(place, 8, 8, '\xff')));
    }
  }
  const std::string ids = scratch / "a.tipsy.iord";
  std::ofstream(ids) << "40\n1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n";
  EXPECT_THAT(read_on_ranks(scratch / "a.tipsy"), HasSubstr("line 11: it does not hold 40 ids"));
}

TEST(SlicedReading, EntersTablesAtAnyLineEnd) {
  const Scratch scratch;
  for (const char* end : {"\n", "\r\n", "\r", "\n\n# remark\n"}) {
    const std::string text =
        sixty_rows("mass,x,y,z\n", [&](int i) { return fmt::format("1,{},0,0{}", i, end); });
    EXPECT_THAT(read_on_ranks(scratch.write("a.csv", text)), testing::StartsWith("read"));
    EXPECT_THAT(read_on_ranks(scratch.write("a.csv", text + "1,2")), HasSubstr("it has 2 values"));
  }
}

TEST(SlicedReading, FindsTheNextLineFromEveryByte) {
  const Scratch scratch;
  const std::string path = scratch.write("a.txt", "ab\r\ncd\r\ref\n\ngh");
  const std::array<std::size_t, 7> starts{0, 4, 7, 8, 11, 12, 14};
  for (std::size_t offset = 1; offset <= starts.back(); ++offset) {
    TextLines lines(path);
    lines.seek(offset, 0);
    EXPECT_EQ(lines.position(), *std::ranges::lower_bound(starts, offset));
  }
}

TEST(SlicedReading, ReadsCellsWithLineBreaksAndUtf16) {
  const Scratch scratch;
  const std::string text = sixty_rows("mass,x,y,z,name\n", [](int i) {
    return fmt::format("1,{},0,0,{}\n", i, i < 25 ? "a" : "\"a\n1,1,1,1,b\n1,1,1,1,c\"");
  });
  EXPECT_THAT(read_on_ranks(scratch.write("a.csv", text)), testing::StartsWith("read"));
  EXPECT_THAT(read_on_ranks(scratch.write("a.csv", text + "1,1,1,1,\"a\n")), HasSubstr("line 132: a quote"));
  std::string wide = "\xff\xfe";
  for (const char letter : text) wide += {letter, '\0'};
  EXPECT_THAT(read_on_ranks(scratch.write("a.csv", wide)), testing::StartsWith("read"));
}

TEST(SlicedReading, JudgesATableByAllItsRows) {
  const Scratch scratch;
  const auto read = [&](const char* header, const auto& row) {
    return read_on_ranks(scratch.write("a.csv", sixty_rows(header, row)));
  };
  for (const int odd : {30, 59}) {
    const auto with = [&](const char* common, const char* other) {
      return [=](int i) { return i < odd ? common : other; };
    };
    const std::string line = fmt::format("line {}: ", odd + 2);
    EXPECT_THAT(read("mass x y z\n", with("1.5 0 0 0\n", "1,5 0 0 0\n")), HasSubstr("mark on line 2 is '.'"));
    EXPECT_THAT(read("mass x y z\n", with("1 0 0 0\n", "1,500 0 0 0\n")), HasSubstr(line + "its commas"));
    EXPECT_THAT(read("mass x y z\n", with("1,500 0 0 0\n", "1,5 0 0 0\n")), testing::StartsWith("read"));
    EXPECT_THAT(read("mass x y z\n", with("1 0 0 0\n", "# time: 2\n1 0 0 0\n")),
                HasSubstr(line + "the rows of another"));
    EXPECT_THAT(read("id mass x y z type\n", with("1 1 0 0 0 1\n", "sun 1 0 0 0 odd\n")),
                HasSubstr(line + "type is 'odd'"));
    EXPECT_THAT(read("mass x y z unit_mass_g\n", with("1 0 0 0 1\n", "1 0 0 0 2\n")),
                HasSubstr(fmt::format("changes at row {}", odd + 1)));
    EXPECT_THAT(read("mass x y z time\n", with("1 0 0 0 1\n", "1 0 0 0 2\n")), HasSubstr("at 2 times"));
  }
  const auto timed = [&](int bodies) {
    return read("id mass x y z time\n",
                [=](int i) { return fmt::format("{} 1 0 0 0 {}\n", 5 + i % bodies, i / 20); });
  };
  EXPECT_THAT(timed(59), HasSubstr("at 3 times"));
  EXPECT_THAT(timed(60), testing::StartsWith("read"));
  EXPECT_THAT(read_on_ranks(scratch / "a.csv", {.columns = "_,_,x,y,z"}), HasSubstr("share a mass of 1"));
}

TEST(SlicedReading, RefusesRanksWithOtherFilesOrOptions) {
  const Scratch scratch;
  for (const std::string name : {"0.tipsy", "1.tipsy", "2.tipsy"}) {
    Snapshot snapshot = interleaved_system(9);
    snapshot.particles[4].mass += name == "1.tipsy" ? 1 : 0;
    snapshot.particles[4].id += name == "2.tipsy" ? 1 : 0;
    SnapshotOutput(scratch / name, {}).write(snapshot);
  }
  on_ranks(2, [&](Communicator& ranks) {
    const auto refusal = [&](const std::string& other, bool partial) {
      return complaint([&] {
        read_snapshot(scratch / (ranks.is_root() ? "0.tipsy" : other),
                      {.partial = partial && ranks.is_root(), .ranks = &ranks});
      });
    };
    for (const std::string& error :
         {refusal("1.tipsy", false), refusal("2.tipsy", false), refusal("0.tipsy", true)})
      EXPECT_THAT(error, HasSubstr("give every rank the same input and options"));
    EXPECT_THAT(refusal("absent", false), HasSubstr("cannot open it"));
  });
}

TEST(SlicedReading, StopsAllRanksIfOneCancels) {
  const Scratch scratch;
  for (const std::string name : {"a.csv", "a.npy", "a.hdf5", "a.gadget", "a.tipsy"}) {
    SnapshotOutput(scratch / name, {}).write(interleaved_system(9));
    on_ranks(3, [&](Communicator& ranks) {
      ReadOptions options{.ranks = &ranks};
      if (ranks.place().rank == 1)
        options.on_progress = [](double) { throw std::runtime_error("cancelled"); };
      EXPECT_EQ(complaint<std::runtime_error>([&] { read_snapshot(scratch / name, options); }), "cancelled");
    });
  }
}

TEST(SlicedReading, IsolatesASceneFileThatLiesAcrossItsBox) {
  const Scratch scratch;
  Snapshot halo{.particles = {}, .time = 0.5, .box_size = 100, .cosmology = Cosmology{1, 0.3, 0.7, 0.7}};
  for (int i = 0; i < 20; ++i) halo.particles.push_back({i, 1, {i < 8 ? 99.9 - 0.1 * i : 0.1 * i, 50, 50}});
  SnapshotOutput(scratch / "halo.hdf5", {}).write(halo);
  const std::string path = scratch.write("scene.toml", "[[component]]\nfile = 'halo.hdf5'\n");
  const LoadedScene whole = read_scene(path);
  on_ranks(3, [&](Communicator& ranks) {
    const LoadedScene own = read_scene(path, ranks);
    EXPECT_EQ(own.origin.notes, whole.origin.notes);
    expect_slice_of(whole.scene.parts.at(0).file, own.scene.parts.at(0).file, ranks);
  });
}

}  // namespace
}  // namespace polyglow
