// Each rank reads, keeps and writes only its slice of the particles.
#include <fstream>

#include "tests/mpi/mpirun.hpp"
#include "tests/support/json.hpp"
#include "tests/support/sanitized.hpp"

namespace polyglow {
namespace {

class SlicedRuns : public testing::Test {
 protected:
  /// Returns mpirun's arguments for ranks that work in a folder of that name.
  Arguments in_folder(const std::string& name, int count, const Arguments& command,
                      const Environment& environment = {}) {
    std::filesystem::create_directory(scratch / name);
    return Arguments{"--wdir", scratch / name} + ranks(count, command, environment);
  }

  static Exit succeed(const Arguments& job) {
    const Exit exit = Process(mpirun() + job).wait();
    EXPECT_EQ(exit.status, 0) << exit.err;
    return exit;
  }

  void expect_same_files(const std::string& a, const std::string& b, std::ptrdiff_t count) const {
    using Files = std::filesystem::directory_iterator;
    for (const auto& file : Files(scratch / a))
      EXPECT_TRUE(contents(file) == contents(scratch / b / file.path().filename())) << file;
    for (const std::string& name : {a, b}) EXPECT_EQ(std::distance(Files(scratch / name), {}), count) << name;
  }

  Scratch scratch;
};

TEST_F(SlicedRuns, OfAScenesFilesWriteWhatOneProcessWrites) {
  ASSERT_EQ(run_polyglow({"convert", "collision", scratch / "galaxies.gadget", "--count", "900"}).status, 0);
  std::ofstream(scratch / "star.csv") << "mass,x,y,z,vx,vy,vz\n0.5,9,0,0,0,0.3,0\n";
  std::ofstream(scratch / "mixed.toml") << R"([[component]]
file = "galaxies.gadget"
[[component]]
model = "plummer"
count = 700
position = [0, 30, 0]
[[component]]
file = "star.csv"
)";
  const Arguments command{"run",
                          scratch / "mixed.toml",
                          "--steps",
                          "2",
                          "--dt",
                          "0.01",
                          "--series",
                          "snap.hdf5",
                          "--series-steps",
                          "2",
                          "--diagnostics",
                          "log.csv",
                          "--checkpoint",
                          "last",
                          "--output",
                          "end.tipsy",
                          "--with",
                          "potential"};
  succeed(in_folder("one", 1, command));
  const std::string messages = succeed(in_folder("three", 3, command)).err;
  for (const char* once : {"1601 particles", "end.tipsy drops"})
    EXPECT_EQ(occurrences(messages, once), 1) << once;
  expect_same_files("one", "three", 7);
}

TEST_F(SlicedRuns, ChooseWhatOneProcessChoosesAndResumeOnOtherRanks) {
  // The survey divides its tree among the ranks only for so many particles.
  const auto until = [](const char* steps) {
    return Arguments{"run", "rings",        "--count", "70000",   "--steps",
                     steps, "--checkpoint", "last",    "--resume"};
  };
  succeed(in_folder("one", 1, until("4")));
  succeed(in_folder("many", 3, until("2")));
  EXPECT_THAT(succeed(in_folder("many", 2, until("4"))).err, testing::HasSubstr("resumed at step 2"));
  expect_same_files("one", "many", 1);
}

TEST_F(SlicedRuns, OfACosmologicalBoxWriteWhatOneProcessWrites) {
  const Arguments command{"run",           "cosmic-web", "--count",   "4096",     "--box",   "8",
                          "--cosmology",   "redshift=2", "--solver",  "tree",     "--steps", "3",
                          "--diagnostics", "log.csv",    "--analyse", "--output", "end.hdf5"};
  succeed(in_folder("one", 1, command));
  succeed(in_folder("three", 3, command));
  expect_same_files("one", "three", 3);
  EXPECT_THAT(contents(scratch / "three/log.csv"), testing::HasSubstr("heaviest_halo"));
}

TEST_F(SlicedRuns, NeedNoSharedFolderAndNoParticleForEachRank) {
  std::ofstream(scratch / "pair.csv") << "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n1,1,0,0,0,1,0\n";
  for (const Arguments& input : {Arguments{scratch / "pair.csv"}, Arguments{"plummer", "--count", "500"}}) {
    const Arguments command =
        Arguments{"run"} + input +
        Arguments{"--steps", "2", "--overwrite", "--checkpoint", "last", "--output", "end.csv"};
    succeed(in_folder("one", 1, command));
    succeed(in_folder("root", 1, command) + Arguments{":"} + in_folder("others", 2, command));
    expect_same_files("one", "root", 2);
    EXPECT_TRUE(std::filesystem::is_empty(scratch / "others"));
  }
}

TEST_F(SlicedRuns, AreSavedWholeIfADeviceOrOneRanksDiskFails) {
  const Arguments command{"run",
                          "plummer",
                          "--count",
                          "2000",
                          "--steps",
                          "12",
                          "--checkpoint",
                          "last",
                          "--resume",
                          "--checkpoint-seconds",
                          "0",
                          "--diagnostics",
                          "log.csv",
                          "--diagnostics-steps",
                          "1"};
  succeed(in_folder("one", 1, command));
  expect_one_message(in_folder("many", 2, command) + Arguments{":"} +
                         in_folder("many", 1, command, fault_layer("commit 0 7 -5")),
                     1, "The state at step 6 is saved in 'last'");
  succeed(in_folder("many", 2, command));
  EXPECT_TRUE(contents(scratch / "many/last") == contents(scratch / "one/last"));

  const Arguments once{"run",     "plummer", "--count",      "2000",
                       "--steps", "2",       "--checkpoint", scratch / "full/last"};
  std::filesystem::create_directory(scratch / "full");
  expect_one_message(
      in_folder("spare", 1, once) + Arguments{":"} +
          in_folder("spare", 1, once, preloading("full_disk", {{"FULL_DISK", scratch / "full"}})),
      1, "The state at step 2 is saved in 'polyglow-rescue-");
  EXPECT_TRUE(std::filesystem::is_empty(scratch / "full"));
  EXPECT_EQ(polyglow_json({"info", std::filesystem::directory_iterator(scratch / "spare")->path()})["count"],
            2000);
}

TEST_F(SlicedRuns, OnFourRanksTakeUnderHalfTheMemoryOfOneProcess) {
  if (sanitized) GTEST_SKIP() << "the sanitizers keep freed memory";
  // A small run shows what a process takes without particles. The first one compiles the kernels.
  const auto peak = [&](int count, const char* particles) {
    const Arguments first{"run", "rings",       "--count",      particles, "--steps",
                          "1",   "--overwrite", "--checkpoint", "first"};
    const Arguments next{"run", "first", "--steps", "1", "--output", "end.hdf5"};
    const std::size_t making = succeed(in_folder("run", count, first)).peak_bytes;
    return static_cast<double>(std::max(making, succeed(in_folder("run", count, next)).peak_bytes));
  };
  peak(1, "70000");
  const double alone = peak(1, "1500000") - peak(1, "70000");
  EXPECT_LT(peak(4, "1500000") - peak(4, "70000"), 0.45 * alone);
}

}  // namespace
}  // namespace polyglow
