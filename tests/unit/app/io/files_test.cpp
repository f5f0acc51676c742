// The commands that read and write files: info, convert, and what a run keeps.
#include <csignal>
#include <thread>

#include "app/io/formats/snapshot_file.hpp"
#include "app/io/hdf5/hdf5_trial.hpp"
#include "compute/model/run/restart.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/json.hpp"
#include "tests/support/messages.hpp"
#include "tests/support/sanitized.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

Exit under_limit(const std::string& limit, const Arguments& arguments) {
  return Process(Arguments{"prlimit", limit, built("polyglow")} + arguments).wait();
}

std::vector<std::vector<double>> rows_of(const std::string& path) {
  std::string text = contents(path);
  std::replace(text.begin(), text.end(), ',', ' ');
  std::istringstream lines(text.substr(text.find('\n') + 1));
  std::vector<std::vector<double>> rows;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream numbers(line);
    rows.emplace_back(std::istream_iterator<double>(numbers), std::istream_iterator<double>());
  }
  return rows;
}

TEST(Info, MatchesAnIndependentReaderOnOtherProgramsFiles) {
  const char* folder = std::getenv("POLYGLOW_TEST_DATA");
  if (folder == nullptr) GTEST_SKIP() << "POLYGLOW_TEST_DATA is not set";
  std::ifstream table(fs::path(folder) / "expected.tsv");
  table.ignore(1000, '\n');
  std::size_t files = 0;
  for (std::string name; table >> name; ++files) {
    SCOPED_TRACE(name);
    std::array<double, 7> row{};
    for (double& value : row) table >> value;
    const Json info = polyglow_json({"info", fs::path(folder) / name});
    EXPECT_EQ(info["count"], row[0]);
    EXPECT_NEAR(info["total_mass"].get<double>(), row[1], 1e-8 * row[1]);
    for (std::size_t axis = 0; axis < 3; ++axis)
      EXPECT_NEAR(info["center_of_mass"][axis].get<double>(), row.at(2 + axis), 1e-8 * row[6]);
    EXPECT_NEAR(info["kinetic_energy"].get<double>(), row[5], 1e-8 * row[5]);
  }
  EXPECT_GT(files, 0);
}

TEST(Convert, NeedsNoDeviceAndSaysWhatItDrops) {
  const Scratch scratch;
  const Environment no_driver{{"OCL_ICD_VENDORS", scratch / "."}};
  const std::string table =
      scratch.write("in", "m x y z vx vy vz type rho\n1 0 0 0 2 0 0 disk 5\n3 4 0 0 0 0 0 gas 5\n");
  const Exit exit = run_polyglow({"convert", table, scratch / "out", "--format", "tipsy"}, no_driver);
  EXPECT_THAT(exit.err,
              testing::ContainsRegex("drops type disk, which becomes star; the order.*the fields rho"));
  const Json info = polyglow_json({"info", scratch / "out"}, no_driver);
  EXPECT_EQ(info["format"], "tipsy");
  EXPECT_EQ(info["count"], 2);
  EXPECT_EQ(info["total_mass"], 4);
  EXPECT_EQ(info["center_of_mass"], Json({3, 0, 0}));
  EXPECT_EQ(info["kinetic_energy"], 2);
  EXPECT_THAT(run_polyglow({"run", scratch / "out", "--steps", "0"}).err,
              HasSubstr("gas particles are treated as collisionless"));

  EXPECT_THAT(run_polyglow({"convert", table, "/dev/stdout", "--format", "csv"}).out,
              testing::EndsWith("1,3,4,0,0,0,0,0,0,0,5\n"));
  polyglow_json({"convert", table, scratch / "snap", "--format", "gadget2", "--files", "2"});
  expect_one_message(run_polyglow({"convert", scratch / "snap.0", scratch / "snap.1", "--format", "csv"}), 2,
                     "is the input");
  const std::string scene = scratch.write("scene", "[[component]]\nfile = 'in'\n");
  expect_one_message(run_polyglow({"run", scene, "--output", table}), 2, "is the input");
}

TEST(Info, RefusesAHeaderOfTwoBillionInLittleMemory) {
  const Scratch scratch;
  const std::string count("\x00\x94\x35\x77", 4);
  for (const auto& [format, places] :
       {std::pair<std::string, std::vector<std::size_t>>{"gadget1", {20, 116}}, {"tipsy-native", {8, 24}}}) {
    polyglow_json({"convert", "plummer", "--count", "10", scratch / "snap", "--format", format});
    std::string bytes = contents(scratch / "snap");
    for (const std::size_t place : places) bytes.replace(place, 4, count);
    const Arguments command{"run", scratch.write("overstated", bytes)};
    // Sanitizers reserve more addresses than any limit allows.
    expect_one_message(!sanitized ? under_limit("--as=2000000000", command) : run_polyglow(command), 2,
                       "overstated: the ");
  }
}

class Resuming : public testing::TestWithParam<Arguments> {};
INSTANTIATE_TEST_SUITE_P(With, Resuming,
                         testing::Values(Arguments{"--solver", "direct"}, Arguments{"--solver", "tree"},
                                         Arguments{"--precision", "double"}),
                         [](const auto& options) { return options.param[1]; });

TEST_P(Resuming, GivesTheBitsOfAnUnbrokenRunOnOtherWorkers) {
  const Scratch scratch;
  // Far from the origin, the snapshot's own doubles do not give the devices' numbers back.
  const std::string scene = scratch.write("scene.toml",
                                          "count = 1500\n[solver]\ndt = 0.1\n[look]\nexposure = "
                                          "1\n[[component]]\nmodel = 'galaxy'\nposition = [1e9, 0, 0]");
  const auto to_the_end = [&](const std::string& name) {
    return Arguments{"--checkpoint", scratch / (name + ".hdf5"),
                     "--frame",      scratch / (name + ".png"),
                     "--size",       "160x100"};
  };
  const Json unbroken =
      polyglow_json(Arguments{"run", scene, "--steps", "110"} + GetParam() + to_the_end("unbroken"));
  polyglow_json(
      Arguments{"run", scene, "--until", "0.3", "--devices", "0,0,0", "--checkpoint", scratch / "3"} +
      GetParam());
  // The tree calibrates at step 100.
  polyglow_json({"run", scratch / "3", "--steps", "97", "--devices", "0,0", "--shares", "1,3", "--checkpoint",
                 scratch / "100"});
  const Json resumed =
      polyglow_json(Arguments{"run", scratch / "100", "--steps", "10"} + to_the_end("resumed"));
  EXPECT_EQ(resumed["steps"], 10);
  for (const char* key : {"last_step", "time", "energy_initial", "energy_final", "solver", "precision"})
    EXPECT_EQ(resumed[key], unbroken[key]) << key;
  EXPECT_TRUE(contents(scratch / "resumed.hdf5") == contents(scratch / "unbroken.hdf5"));
  EXPECT_TRUE(contents(scratch / "resumed.png") == contents(scratch / "unbroken.png"));
}

TEST(Checkpoint, OfVersion1AlwaysLoads) {
  const std::string path = POLYGLOW_FIXTURES "/checkpoint-v1.hdf5";
  const Snapshot snapshot = read_snapshot(path).snapshot;
  ASSERT_EQ(snapshot.particles.size(), 103);
  EXPECT_EQ(snapshot.particles.back().id, 8);
  EXPECT_EQ(snapshot.particles.back().component.group, 4);
  EXPECT_EQ(snapshot.view_settings.distance, 80);
  EXPECT_EQ(snapshot.units.value().length, 3.0856775814913673e21);
  EXPECT_EQ(snapshot.restart->parameters, (Parameters{snapshot.gravitational_constant, 0.25, 0.5,
                                                      Precision::fp32, SolverKind::tree, 0.002}));
  const Json run = polyglow_json({"run", path, "--steps", "2"});
  EXPECT_EQ(run["last_step"], 7);
  EXPECT_EQ(run["time"], 3.5);
  EXPECT_EQ(run["energy_initial"], snapshot.restart->run_state.initial_totals.value().energy());
  EXPECT_NEAR(run["energy_final"].get<double>() / run["energy_initial"].get<double>(), 1, 0.02);

  EXPECT_EQ(polyglow_json({"run", path, "--steps", "2", "--dt", "0.125"})["time"], 2.75);
  for (const Arguments& change : {Arguments{"--precision", "double"}, Arguments{"--G", "0.09"}}) {
    const Json changed = polyglow_json(Arguments{"run", path, "--steps", "1"} + change);
    EXPECT_EQ(changed["last_step"], 6);
    EXPECT_EQ(changed["time"], 3);
    EXPECT_NE(changed["energy_initial"], run["energy_initial"]);
    EXPECT_NEAR(changed["energy_final"].get<double>() / changed["energy_initial"].get<double>(), 1, 0.01);
  }
}

TEST(Checkpoint, NoticesAnyChangedByte) {
  const Hdf5Trials trials(built("polyglow"));
  const std::string whole = contents(POLYGLOW_FIXTURES "/checkpoint-v1.hdf5");
  const Snapshot intact = read_snapshot(POLYGLOW_FIXTURES "/checkpoint-v1.hdf5").snapshot;
  const Scratch scratch;
  for (std::size_t place = 0; place < whole.size(); place += sanitized ? 997 : 197) {
    std::string bytes = whole;
    bytes[place] ^= 16;
    // Either the file is refused, or the byte was one that nothing uses.
    complaint([&] {
      const Snapshot back = read_snapshot(scratch.write("changed", bytes)).snapshot;
      EXPECT_TRUE(back.particles == intact.particles &&
                  back.restart->columns[index_of(Column::position)] ==
                      intact.restart->columns[index_of(Column::position)] &&
                  back.restart->columns[index_of(Column::force)] ==
                      intact.restart->columns[index_of(Column::force)] &&
                  back.restart->parameters == intact.restart->parameters)
          << place;
    });
  }
}

Arguments endless(const std::string& checkpoint, const char* seconds) {
  return {built("polyglow"),
          "run",
          "plummer",
          "--count",
          "500",
          "--steps",
          "1e9",
          "--checkpoint",
          checkpoint,
          "--checkpoint-seconds",
          seconds};
}

TEST(Checkpoint, IsWrittenOnASignal) {
  const Scratch scratch;
  Process run(endless(scratch / "last", "1000") + Arguments{"--output", scratch / "end.csv"});
  ASSERT_TRUE(eventually([&] { return run.err().find(" left\n") != std::string::npos; }));
  EXPECT_FALSE(fs::exists(scratch / "last"));
  run.signal(SIGTERM);
  EXPECT_THAT(run.wait().err, HasSubstr("To go on, run"));
  EXPECT_EQ(read_snapshot(scratch / "last").snapshot.particles,
            read_snapshot(scratch / "end.csv").snapshot.particles);
}

TEST(Checkpoint, IsWholeAfterAKill) {
  const Scratch scratch;
  for (int round = 0; round < 4; ++round) {
    fs::remove(scratch / "last");
    Process run(endless(scratch / "last", "0"));
    ASSERT_TRUE(eventually([&] { return fs::exists(scratch / "last"); }));
    // The next checkpoint is being written while the folder holds a temporary file beside the last one and
    // its lock.
    for (int look = 0; look < 20000 && std::distance(fs::directory_iterator(scratch / "."), {}) == 2; ++look)
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    run.signal(SIGKILL);
    run.wait();
    EXPECT_EQ(read_snapshot(scratch / "last").format, "checkpoint");
    EXPECT_LE(std::distance(fs::directory_iterator(scratch / "."), {}), 3);
  }
}

TEST(Checkpoint, IsWholeAfterAWriteRunsOutOfRoom) {
  const Scratch scratch;
  const Arguments run{"run",    "plummer",      "--count",        "30000",  "--solver",
                      "direct", "--checkpoint", scratch / "last", "--steps"};
  polyglow_json(run + Arguments{"1"});
  const std::string before = contents(scratch / "last");
  const Exit exit = under_limit("--fsize=" + std::to_string(before.size() * 3 / 4),
                                run + Arguments{"2", "--checkpoint-seconds", "0", "--overwrite"});
  expect_one_message(exit, 1, "File too large; free some space");
  EXPECT_THAT(exit.err, HasSubstr("The run goes on"));
  EXPECT_TRUE(contents(scratch / "last") == before);
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch / "."), {}), 1);
}

TEST(Run, WritesASeriesAndDiagnosticsThatGoOnAfterACheckpoint) {
  const Scratch scratch;
  const std::string pair = scratch.write("pair", "1 -1 0 0 0 -0.5 0\n1 1 0 0 0 0.5 0\n");
  const Arguments keep{
      "--series",      scratch / "s.csv", "--series-steps",      "4", "--with", "potential,acceleration",
      "--diagnostics", scratch / "d.csv", "--diagnostics-steps", "3"};
  polyglow_json(Arguments{"run", pair, "--dt", "0.01", "--steps", "6", "--checkpoint", scratch / "six"} +
                keep);
  polyglow_json(Arguments{"run", scratch / "six", "--steps", "4"} + keep);
  polyglow_json({"run", pair, "--dt", "0.01", "--steps", "8", "--output", scratch / "plain.csv"});
  EXPECT_EQ(read_snapshot(scratch / "s_000008.csv").snapshot.particles,
            read_snapshot(scratch / "plain.csv").snapshot.particles);
  EXPECT_TRUE(fs::exists(scratch / "s_000004.csv") && fs::exists(scratch / "s_000010.csv"));
  EXPECT_THAT(contents(scratch / "s_000000.csv"),
              testing::StartsWith("id,mass,x,y,z,vx,vy,vz,ax,ay,az,potential\n"));
  const auto near = [](const std::vector<double>& values) {
    return testing::Pointwise(testing::DoubleNear(1e-5), values);
  };
  EXPECT_THAT(rows_of(scratch / "s_000000.csv")[0], near({0, 1, -1, 0, 0, 0, -0.5, 0, 0.25, 0, 0, -0.5}));

  // The orbit is circular, so only the step and the time change.
  const auto at = [&](double step) {
    return near({step, step / 100, 0.25, -0.5, -0.25, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 1, 1});
  };
  EXPECT_THAT(rows_of(scratch / "d.csv"), testing::ElementsAre(at(0), at(3), at(6), at(9), at(10)));
}

TEST(Run, WritesToStandardOutputBeforeItsSummary) {
  EXPECT_THAT(run_polyglow({"run", "plummer", "--count", "9", "--steps", "1", "--output", "/dev/stdout"}).out,
              testing::MatchesRegex("id,mass.*\n8,.*\n1 steps.*"));
}

TEST(Run, ChoosesAStepThatTakesAColdFileThroughItsCollapse) {
  const Scratch scratch;
  polyglow_json({"convert", "cold-collapse", "--count", "2000", scratch / "cold.csv"});
  const Json run = polyglow_json({"run", scratch / "cold.csv", "--until", "2.5"});
  EXPECT_NEAR(run["energy_final"].get<double>() / run["energy_initial"].get<double>(), 1, 0.01);
}

TEST(Run, EndsWithACheckpointWhenItsSeriesFails) {
  const Scratch scratch;
  fs::create_directory(scratch / "s_000002.csv");
  const Exit exit =
      run_polyglow({"run", "plummer", "--count", "100", "--steps", "1e9", "--series", scratch / "s.csv",
                    "--series-steps", "2", "--checkpoint", scratch / "last"});
  expect_one_message(exit, 2, "s_000002.csv' is a folder");
  EXPECT_GE(polyglow_json({"info", scratch / "last"})["step"], 2);
}

}  // namespace
}  // namespace polyglow
