// What a run does with the files of an earlier one: it goes on from them, or leaves them alone.
#include <csignal>

#include <glm/geometric.hpp>

#include "app/io/formats/snapshot_file.hpp"
#include "app/io/reports/diagnostics_file.hpp"
#include "compute/model/run/restart.hpp"
#include "tests/support/json.hpp"
#include "tests/support/work_folder.hpp"

namespace polyglow {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class EarlierRun : public WorkFolder {
 protected:
  /// Writes the scene of a cluster on a circular orbit in a field.
  void SetUp() override {
    static_cast<void>(
        folder.write("in.toml",
                     "count = 40\n[solver]\nintegrator = 'hermite'\ndt = 0.125\nsoftening = 0.05\n"
                     "[[field]]\nmodel = 'point-mass'\nmass = 1000\n[[component]]\nmodel = 'plummer'\n"
                     "position = [40, 0, 0]\nvelocity = [0, 5, 0]\n"));
  }

  /// Returns the options for a series, a log and a checkpoint whose names begin with `start`.
  static std::string kept(const std::string& start, const std::string& format = "hdf5") {
    return " --series " + start + "s." + format + " --series-steps 4 --diagnostics " + start +
           "log.csv --diagnostics-steps 2 --checkpoint " + start + "last";
  }

  [[nodiscard]] std::vector<std::uint64_t> logged(const std::string& name) const {
    const std::vector<DiagnosticsRow> rows = read_diagnostics(folder / name).value();
    std::vector<std::uint64_t> steps(rows.size());
    std::ranges::transform(rows, steps.begin(), &DiagnosticsRow::step);
    return steps;
  }

  [[nodiscard]] Snapshot snapshot(const std::string& name) const {
    return read_snapshot(folder / name).snapshot;
  }
};

TEST_F(EarlierRun, AnHdf5OutputGoesOnWithItsStepAndPhysicsAndExtendsTheSeriesAndTheLog) {
  const std::string outputs =
      " --series snap.hdf5 --series-steps 4 --diagnostics log.csv --diagnostics-steps 4";
  run("run in.toml --steps 8 --output end.hdf5" + outputs);
  const Files earlier = files("snap_");
  const std::string log = contents(folder / "log.csv");
  run("run end.hdf5 --steps 8 --output later.hdf5" + outputs);
  for (const auto& [name, bytes] : earlier) EXPECT_TRUE(files("snap_").at(name) == bytes) << name;
  EXPECT_EQ(files("snap_").size(), 5);
  EXPECT_THAT(contents(folder / "log.csv"), testing::StartsWith(log));
  EXPECT_THAT(logged("log.csv"), ElementsAre(0, 4, 8, 12, 16));

  run("run in.toml --steps 16 --output unbroken.hdf5");
  const Snapshot later = snapshot("later.hdf5");
  const Snapshot unbroken = snapshot("unbroken.hdf5");
  EXPECT_EQ(step_of(later), 16);
  EXPECT_EQ(later.time, 2);
  EXPECT_EQ(later.restart->parameters.integrator, unbroken.restart->parameters.integrator);
  // With no field, they would be 0.3 apart.
  for (std::size_t i = 0; i < later.particles.size(); ++i)
    EXPECT_LT(glm::distance(later.particles[i].position, unbroken.particles[i].position), 1e-3);

  run("run snap_000016.hdf5 --steps 4" + outputs);
  EXPECT_THAT(logged("log.csv"), ElementsAre(0, 4, 8, 12, 16, 20));
  expect_refusal("run end.hdf5 --steps 8" + outputs,
                 "belongs to another run, which parted from this one at step 16");
}

TEST_F(EarlierRun, ConvertKeepsTheStepAndThePhysicsOrSaysThatItDropsThem) {
  run("run in.toml --steps 3 --checkpoint last");
  run("convert last parts.hdf5 --files 2");
  const Snapshot parts = snapshot("parts.hdf5");
  EXPECT_EQ(step_of(parts), 3);
  EXPECT_FALSE(is_checkpoint(parts));
  EXPECT_EQ(parts.restart->parameters.external_forces, snapshot("last").restart->parameters.external_forces);
  EXPECT_THAT(attempt("convert parts.hdf5 table.csv").err, HasSubstr("the step and the physics of its run"));
}

TEST(RunRecord, OfVersion1AlwaysLoads) {
  const std::string path = POLYGLOW_FIXTURES "/run-record-v1.hdf5";
  const Snapshot snapshot = read_snapshot(path).snapshot;
  const Parameters& parameters = snapshot.restart->parameters;
  EXPECT_EQ(snapshot.lineage.size(), 2);
  EXPECT_EQ(snapshot.lineage.back().first_step, 3);
  EXPECT_EQ(parameters.external_forces.fields.at(0).mass, 1000);
  EXPECT_EQ(parameters.external_forces.force.value().parameters.at(0).value, 0.25);
  const Json run = polyglow_json({"run", path, "--steps", "2", "--trust"});
  EXPECT_EQ(run["last_step"], 7);
  EXPECT_EQ(run["time"], 0.875);
  EXPECT_EQ(run["integrator"], "hermite");
  EXPECT_EQ(run["softening"], 0.05);
}

TEST(RunRecord, OfVersion2AlwaysLoads) {
  const std::string path = POLYGLOW_FIXTURES "/run-record-v2.hdf5";
  const Json run = polyglow_json({"run", path, "--until", "-0.625"});
  const Json resumed = polyglow_json({"run", POLYGLOW_FIXTURES "/checkpoint-v6.hdf5", "--steps", "2"});
  EXPECT_EQ(run["last_step"], 5);
  EXPECT_EQ(resumed["time"], -0.625);
  // Most of the energy is that in the sampled field.
  EXPECT_LT(run["energy_final"], -1);
  EXPECT_NEAR(run["energy_final"].get<double>(), resumed["energy_final"].get<double>(), 1e-6);
}

/// The parameter is the format of the series. Only HDF5 has a place for the lineage of its run.
class EarlierSeries : public EarlierRun, public testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(Of, EarlierSeries, testing::Values("hdf5", "csv"),
                         [](const auto& format) { return format.param; });

TEST_P(EarlierSeries, OneLineWithResumeIsSafeToRepeatAfterAKillAndAfterTheEnd) {
  run("run in.toml --steps 12" + kept("a-", GetParam()));
  const std::string line = "run in.toml --resume" + kept("b-", GetParam()) + " --steps ";
  run(line + "4");
  // A run that is killed leaves its series and its log ahead of its checkpoint.
  const std::string behind = contents(folder / "b-last");
  run(line + "8");
  static_cast<void>(folder.write("b-last", behind));
  for (int again = 0; again < 2; ++again) {
    run(line + "12");
    EXPECT_TRUE(files("b-") == files("a-"));
  }
  run(line + "5");
  EXPECT_TRUE(files("b-") == files("a-"));
}

TEST_P(EarlierSeries, AKillBetweenTwoSnapshotsLeavesNoExtraOneAndNoDraft) {
  run("run in.toml --steps 11" + kept("a-", GetParam()));
  run("run in.toml --steps 5 --checkpoint five");
  const std::string line = "run in.toml --resume" + kept("b-", GetParam()) + " --steps ";
  run(line + "4");
  std::filesystem::rename(folder / "five", folder / "b-last");
  const std::string draft = folder.write(".b-s_000008." + GetParam() + ".polyglow-0123abcd.part", "cut");
  for (int again = 0; again < 2; ++again) {
    run(line + "11");
    EXPECT_TRUE(files("b-") == files("a-"));
  }
  EXPECT_FALSE(std::filesystem::exists(draft));
}

TEST_P(EarlierSeries, ThatIsAheadIsRefusedUnlessOverwrittenAndThenNothingStaleIsLeft) {
  const std::string series = " --series s." + GetParam() + " --series-steps 4";
  const std::string log = " --diagnostics log.csv --diagnostics-steps 2";
  run("run in.toml --steps 4 --checkpoint old" + series + log);
  run("run old --steps 8 --checkpoint last" + series + log);
  for (const std::string& output : {series, log, std::string(" --checkpoint last")}) {
    expect_refusal("run in.toml --steps 2" + output,
                   "has reached step 12 of this run, which would start at step 0");
    expect_refusal("run old --steps 2" + output,
                   "has reached step 12 of this run, which would start at step 4");
  }
  run("run old --steps 2 --checkpoint last --overwrite" + series + log);
  const std::string end = "." + GetParam();
  EXPECT_THAT(names("s_"), ElementsAre("s_000000" + end, "s_000004" + end, "s_000006" + end));
  EXPECT_THAT(logged("log.csv"), ElementsAre(0, 2, 4, 6));
  EXPECT_EQ(step_of(snapshot("last")), 6);
}

TEST_P(EarlierSeries, OfAnotherRunIsRefusedUnlessOverwritten) {
  run("run in.toml --steps 8" + kept("", GetParam()));
  run("run in.toml --seed 7 --steps 8 --checkpoint other");
  for (const char* input : {"in.toml --seed 7", "in.toml --dt 0.25", "other"}) {
    for (const std::string& output :
         Arguments{"--series s." + GetParam(), "--diagnostics log.csv", "--checkpoint last"})
      expect_refusal(std::string("run ") + input + " " + output, "belongs to another run");
  }
  expect_refusal("run in.toml --seed 7 --checkpoint last --resume", "belongs to another run");
  run("run in.toml --seed 7 --steps 2 --overwrite" + kept("", GetParam()));
  EXPECT_EQ(files("s_").size(), 2);
  EXPECT_THAT(logged("log.csv"), ElementsAre(0, 2));
}

TEST_F(EarlierRun, ARunGoesOnWritingTheCheckpointThatItRead) {
  run("run in.toml --steps 8" + kept("a-"));
  run("run in.toml --steps 4" + kept("b-"));
  run("run b-last --steps 4" + kept("b-"));
  EXPECT_TRUE(files("b-") == files("a-"));
  expect_refusal("run b-last --output b-last", "is the input");
  expect_refusal("run in.toml --resume", "add --checkpoint");
}

TEST_F(EarlierRun, ALogAndASeriesThatLostTheirHiddenMarkersAreKnownByTheirValues) {
  run("run in.toml --steps 4" + kept("", "csv"));
  run("run in.toml --seed 7 --steps 4 --checkpoint other");
  for (const char* marker : {".log.csv.polyglow-run", ".s.csv.polyglow-run"})
    ASSERT_TRUE(std::filesystem::remove(folder / marker));
  expect_refusal("run other --series s.csv", "belongs to another run");
  expect_refusal("run other --diagnostics log.csv", "belongs to another run");
  run("run last --steps 4" + kept("", "csv"));
  EXPECT_THAT(logged("log.csv"), ElementsAre(0, 2, 4, 6, 8));
}

TEST_F(EarlierRun, OnlyASingleOutputReplacesAFileOfAnotherKind) {
  static_cast<void>(folder.write("notes.csv", "precious\n"));
  expect_refusal("run in.toml --diagnostics notes.csv", "is not a log of diagnostics");
  expect_refusal("run in.toml --checkpoint notes.csv --resume", "is not a whole checkpoint");
  run("run in.toml --steps 1 --output notes.csv");
  EXPECT_EQ(snapshot("notes.csv").particles.size(), 40);
}

TEST_F(EarlierRun, ThatIsStillGoingKeepsItsFilesEvenFromOverwriteUntilItIsKilled) {
  Process first(command(
      "run in.toml --steps 1e9 --series s.hdf5 --series-steps 1e8 --diagnostics log.csv --checkpoint last"));
  ASSERT_TRUE(eventually([&] { return !files("log").empty(); }));
  for (const std::string output : {"--series s.hdf5", "--diagnostics log.csv", "--checkpoint last"})
    expect_one_message(attempt("run in.toml --overwrite " + output), 2, "another run is writing");
  first.signal(SIGKILL);
  first.wait();
  run("run in.toml --steps 2 --overwrite" + kept(""));
  EXPECT_FALSE(std::filesystem::exists(folder / ".last.polyglow-lock"));
}

TEST_F(EarlierRun, FramesAreRefusedUnlessOverwrittenAndThenAllGo) {
  const std::string line = "record in.toml --size 32x32 --output f.png --frames ";
  run(line + "4");
  expect_refusal(line + "2", "is a frame of another recording");
  run(line + "2 --overwrite");
  EXPECT_EQ(files("f").size(), 2);
}

TEST_F(EarlierRun, AnOldWholeFileDoesNotHideNewParts) {
  run("convert plummer m.hdf5 --count 10");
  run("convert plummer m.hdf5 --count 30 --files 3");
  EXPECT_EQ(snapshot("m.hdf5").particles.size(), 30);
  run("convert plummer m.hdf5 --count 20 --files 2");
  EXPECT_EQ(snapshot("m.hdf5").particles.size(), 20);
}

}  // namespace
}  // namespace polyglow
