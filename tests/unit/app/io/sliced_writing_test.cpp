// Ranks that each have a slice of a snapshot write the same files as one process.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <atomic>
#include <csignal>
#include <map>
#include <random>
#include <thread>

#include "app/io/files/shared_output.hpp"
#include "app/io/formats/snapshot_output.hpp"
#include "app/io/formats/table/csv.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/thread_ranks.hpp"

namespace polyglow {
namespace {

using FolderFiles = std::map<std::string, std::string>;

/// It includes hidden files, so a temporary file that was left shows.
FolderFiles files_in_folder(const Scratch& folder) {
  FolderFiles files;
  for (const auto& entry : std::filesystem::directory_iterator(folder / ""))
    files[entry.path().filename()] = contents(entry.path());
  return files;
}

Snapshot shuffled_types(std::size_t count) {
  std::mt19937 random(static_cast<unsigned>(count));
  const auto real = [&] { return static_cast<double>(random()) / 1e9; };
  Snapshot snapshot{.particles = {}, .time = 0.5, .gravitational_constant = 2};
  for (std::size_t i = 0; i < count; ++i) {
    const auto type = static_cast<ParticleType>(random() % 8);
    snapshot.particles.push_back({static_cast<std::int64_t>(random()),
                                  type == ParticleType::halo ? 3 : real(),
                                  {real(), real(), real()},
                                  {real(), real(), real()},
                                  {type, static_cast<std::uint8_t>(i % 3)}});
    snapshot.softenings.push_back(real());
    snapshot.potentials.push_back(-real());
    snapshot.accelerations.emplace_back(real(), real(), real());
  }
  return snapshot;
}

/// Equal stars with values of 32 bits, whose ids count up.
Snapshot equal_stars(std::size_t count) {
  Snapshot snapshot;
  for (std::size_t i = 0; i < count; ++i)
    snapshot.particles.push_back({static_cast<std::int64_t>(i), 1, {static_cast<double>(i), 0, 0}});
  return snapshot;
}

std::vector<WriteOptions> sliced_formats() {
  return {{"csv"},     {"tsv"},
          {"npy"},     {"hdf5"},
          {"hdf5", 3}, {.format = "hdf5", .files = 2, .compress = true},
          {"gadget1"}, {"gadget2", 3, true},
          {"tipsy"},   {"tipsy-native"}};
}

/// Rank 1 works in a folder of its own unless `shared` is set.
void expect_files_of_one_process(const Snapshot& whole, const WriteOptions& options, std::size_t count,
                                 bool shared) {
  SCOPED_TRACE(fmt::format("{} in {} files on {} ranks", options.format, options.files, count));
  const Scratch alone;
  const Scratch together;
  const Scratch apart;
  const SnapshotOutput single(alone / "out", options);
  single.write(whole);
  on_ranks(count, [&](Communicator& ranks) {
    const Snapshot slice = divided_among(whole, ranks);
    const SnapshotOutput output((shared || ranks.place().rank != 1 ? together : apart) / "out", options);
    output.write(slice);
    const Losses lost = output.losses(slice);
    EXPECT_EQ(lost.of_particles, single.losses(whole).of_particles);
    EXPECT_EQ(lost.of_header, single.losses(whole).of_header);
    EXPECT_EQ(output.unusual_widths(slice), single.unusual_widths(whole));
  });
  EXPECT_TRUE(files_in_folder(together) == files_in_folder(alone));
  EXPECT_TRUE(files_in_folder(apart).empty());
}

TEST(SlicedWriting, GivesTheFilesOfOneProcessInEveryFormat) {
  Snapshot whole = shuffled_types(61);
  for (const WriteOptions& options : sliced_formats()) {
    for (const std::size_t count : {2U, 3U, 5U}) expect_files_of_one_process(whole, options, count, true);
  }
  whole.units = PhysicalUnits{1e18, 1e33, 1e4};
  whole.gravitational_constant = whole.units->gravitational_constant();
  for (const WriteOptions& options : sliced_formats()) expect_files_of_one_process(whole, options, 3, false);
}

TEST(SlicedWriting, LetsOneRanksParticlesDecideForAll) {
  std::vector systems(3, equal_stars(6));
  systems[1].particles.back() = {-5, 2, {0.1, 0, 0}, {2e38, 0, 0}, {ParticleType::star, 1}};
  // On each rank the masses are equal and the types are in order, but not over both.
  for (Particle& particle : std::span(systems[2].particles).last(3)) particle.mass = 2;
  systems[2].particles[3].component.type = ParticleType::gas;
  for (const Snapshot& whole : systems) {
    for (const char* format : {"csv", "npy", "hdf5", "gadget1", "tipsy"})
      expect_files_of_one_process(whole, {format}, 2, true);
  }
}

TEST(SlicedWriting, JoinsManyPiecesAndChunks) {
  const Snapshot whole = equal_stars(17'000);
  expect_files_of_one_process(whole, {"csv"}, 3, false);
  expect_files_of_one_process(whole, {.format = "hdf5", .compress = true}, 3, true);
}

TEST(SlicedWriting, FollowsTheParameterFileThatTheRootSees) {
  Snapshot whole = equal_stars(4);
  whole.units = PhysicalUnits{1e18, 1e33, 1e4};
  whole.gravitational_constant = whole.units->gravitational_constant();
  const std::array<Scratch, 3> folders;
  for (const Scratch& folder : std::span(folders).first(2))
    static_cast<void>(folder.write("run.param", "dKpcUnit = 2\ndMsolUnit = 5\n"));
  SnapshotOutput(folders[0] / "a.tipsy", {}).write(whole);
  on_ranks(2, [&](Communicator& ranks) {
    SnapshotOutput(folders.at(1 + ranks.place().rank) / "a.tipsy", {}).write(divided_among(whole, ranks));
  });
  EXPECT_TRUE(files_in_folder(folders[1]) == files_in_folder(folders[0]));
}

TEST(SlicedWriting, SendsForcesDownAPipeInOrder) {
  const Snapshot whole = shuffled_types(50);
  const Scratch scratch;
  write_forces_csv(scratch / "file", whole);
  ASSERT_EQ(mkfifo((scratch / "pipe").c_str(), 0600), 0);
  std::string piped;
  std::jthread reader([&] { piped = contents(scratch / "pipe"); });
  on_ranks(3, [&](Communicator& ranks) { write_forces_csv(scratch / "pipe", divided_among(whole, ranks)); });
  reader.join();
  EXPECT_EQ(piped, contents(scratch / "file"));
}

/// Returns the message that all three ranks must throw. They must then still be in step.
std::string failure_of_all_ranks(const std::function<void(Communicator&)>& work) {
  std::string message;
  on_ranks(3, [&](Communicator& ranks) {
    const std::string own = complaint<std::exception>([&] { work(ranks); });
    EXPECT_THAT(ranks.gather_texts(own), testing::Each(own));
    if (ranks.is_root()) message = own;
  });
  return message;
}

TEST(SlicedWriting, RefusesOnAllRanks) {
  Snapshot whole = equal_stars(9);
  whole.particles.back().position.y = 1e300;
  const Scratch scratch;
  const auto refusal = [&](const std::string& path, const char* format) {
    return failure_of_all_ranks(
        [&](Communicator& ranks) { SnapshotOutput(path, {format}).write(divided_among(whole, ranks)); });
  };
  EXPECT_THAT(refusal(scratch.write("out", "old"), "tipsy"), testing::HasSubstr("particle 9 has the value"));
  EXPECT_THAT(refusal(scratch / "absent/out", "npy"), testing::HasSubstr("choose a folder that exists"));
  EXPECT_THAT(refusal("/dev/null", "hdf5"), testing::HasSubstr("cannot go to a device"));
  EXPECT_THAT(refusal("/dev/full", "csv"), testing::HasSubstr("No space left"));
  EXPECT_EQ(files_in_folder(scratch), (FolderFiles{{"out", "old"}}));
}

TEST(SlicedWriting, RefusesMoreParticlesThanTipsyCounts) {
  const Scratch scratch;
  const auto write = [&](Communicator& ranks) {
    Snapshot slice = equal_stars(1);
    slice.division = Slice(5'000'000'000, ranks);
    SnapshotOutput(scratch / "a.tipsy", {}).write(slice);
  };
  EXPECT_THAT(failure_of_all_ranks(write), testing::HasSubstr("there are 5000000000; write HDF5"));
}

/// While it lives, this process cannot write a file beyond that size.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_{};
};

TEST(SlicedWriting, KeepsTheOldFileIfTheLastRowsFindNoRoom) {
  const Snapshot whole = shuffled_types(300);
  for (const char* format : {"csv", "gadget2", "hdf5"}) {
    const Scratch scratch;
    const SnapshotOutput output(scratch / "out", {format});
    output.write(whole);
    const FolderFiles before = files_in_folder(scratch);
    const std::string message = [&] {
      const FileSizeLimit limit(before.at("out").size() - 10);
      return failure_of_all_ranks([&](Communicator& ranks) { output.write(divided_among(whole, ranks)); });
    }();
    EXPECT_THAT(message, testing::HasSubstr("File too large")) << format;
    EXPECT_TRUE(files_in_folder(scratch) == before) << format;
  }
}

TEST(SharedOutput, FailsOnAllRanksIfOneCannotEncodeItsRows) {
  for (const bool shared : {true, false}) {
    const Scratch scratch;
    const std::string path = scratch.write("out", "old");
    const auto write = [&](Communicator& ranks) {
      const bool failing = ranks.place().rank == 1;
      const auto put_row = [&](BinaryEncoder& out, std::size_t row) {
        if (failing) throw std::runtime_error("no rows");
        out.put(row);
      };
      write_sections(ranks, failing && !shared ? scratch / "absent/out" : path,
                     {binary_section(2, 8, false, put_row)});
    };
    EXPECT_EQ(failure_of_all_ranks(write), "no rows");
    EXPECT_EQ(files_in_folder(scratch), (FolderFiles{{"out", "old"}}));
  }
}

TEST(SharedOutput, LetsRanksWriteAtTheSameTime) {
  const Scratch scratch;
  std::atomic<int> writing = 0;
  on_ranks(3, [&](Communicator& ranks) {
    const auto put_row = [&](BinaryEncoder& out, std::size_t) {
      const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
      for (++writing; writing < 3 && std::chrono::steady_clock::now() < deadline;) std::this_thread::yield();
      out.put(static_cast<char>('0' + writing));
    };
    write_sections(ranks, scratch / "out", {binary_section(1, 1, false, put_row)});
  });
  EXPECT_EQ(contents(scratch / "out"), "333");
}

}  // namespace
}  // namespace polyglow
