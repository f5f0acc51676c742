// Tests what the program reports and saves when a device fails or hangs.
#include <gmock/gmock.h>

#include <csignal>

#include "tests/support/json.hpp"

namespace polyglow {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Faults : public testing::Test {
 protected:
  static Arguments run(const std::string& devices, const std::string& steps = "20") {
    return {"run", "plummer", "--count", "500", "--devices", devices, "--steps", steps};
  }

  std::string undisturbed() {
    polyglow_json(run("0") + Arguments{"--overwrite", "--checkpoint", scratch / "undisturbed"});
    return contents(scratch / "undisturbed");
  }

  Scratch scratch;
};

TEST_F(Faults, AreReportedAndChangeNoByte) {
  const Exit exit = run_polyglow(
      run("0,0,0") + Arguments{"--checkpoint", scratch / "end", "--json", "--trace", scratch / "trace"},
      fault_layer("commit 2 9 -9999"));
  ASSERT_EQ(exit.status, 0) << exit.err;
  EXPECT_THAT(exit.err,
              ContainsRegex("warning: device 0 .*clEnqueueNDRangeKernel failed with error -9999.*took over"));
  const Json result = Json::parse(exit.out);
  EXPECT_EQ(result["workers"].size(), 2);
  EXPECT_EQ(result["incidents"].size(), 1);
  EXPECT_TRUE(contents(scratch / "end") == undisturbed());
}

TEST_F(Faults, OfTheLastDeviceLeaveACheckpointThatResumes) {
  const Arguments in_scratch{"env", "-C", scratch / ".", built("polyglow")};
  for (const Arguments& named : {Arguments(), Arguments{"--checkpoint", "named"}}) {
    const Exit exit = Process(in_scratch + run("0") + named +
                                  Arguments{"--overwrite", "--series", "s.csv", "--series-steps", "5"},
                              fault_layer("commit 0 13 -5"))
                          .wait();
    EXPECT_EQ(exit.status, 1);
    ASSERT_THAT(exit.err, HasSubstr(std::string("The state at step 10 is saved in '") +
                                    (named.empty() ? "polyglow-rescue-" : "named'")));
    const std::size_t start = exit.err.find("saved in '") + 10;
    const std::string file = exit.err.substr(start, exit.err.find('\'', start) - start);
    polyglow_json({"run", scratch / file, "--steps", "10", "--overwrite", "--checkpoint", scratch / "end"});
    EXPECT_TRUE(contents(scratch / "end") == undisturbed());
  }
}

TEST_F(Faults, AHungWorkerIsLeftBehindAndTheProgramEnds) {
  const std::string expected = undisturbed();
  const Json result =
      polyglow_json(run("0,0") + Arguments{"--hang-seconds", "2", "--checkpoint", scratch / "end", "--frame",
                                           scratch / "end.png", "--size", "64x64"},
                    fault_layer("commit 1 9 hang"));
  EXPECT_THAT(result["incidents"][0]["cause"].get<std::string>(),
              HasSubstr("it hung in clEnqueueNDRangeKernel"));
  EXPECT_TRUE(contents(scratch / "end") == expected);
}

TEST_F(Faults, AHungWorkerCannotBlockASignal) {
  Process program(Arguments{built("polyglow")} + run("0") +
                      Arguments{"--hang-seconds", "100000", "--checkpoint", scratch / "end"},
                  fault_layer("commit 0 9 hang"));
  ASSERT_TRUE(eventually([&] { return program.err().find("(hanging)") != std::string::npos; }));
  program.signal(SIGTERM);
  const Exit exit = program.wait();
  EXPECT_EQ(exit.status, 1);
  EXPECT_THAT(exit.err, HasSubstr("it hung"));
  EXPECT_EQ(polyglow_json({"info", scratch / "end"})["format"], "checkpoint");
}

TEST_F(Faults, AHangAtTheStartOrTheEndBlocksNothing) {
  const Arguments command = run("0") + Arguments{"--hang-seconds", "2"};
  const Exit exit = run_polyglow(command, fault_layer("clCreateContext 0 1 hang"));
  EXPECT_EQ(exit.status, 1);
  EXPECT_THAT(exit.err, HasSubstr("it hung in clCreateContext"));
  EXPECT_EQ(polyglow_json(command, fault_layer("clReleaseContext 0 1 hang"))["steps"], 20);
}

TEST_F(Faults, InSharingEndInAFallbackOrARecovery) {
  const auto outcome = [&](const std::string& rule) {
    return polyglow_json(run("0,0", "2") + Arguments{"--frame", scratch / "end.png", "--size", "64x64"},
                         fault_layer(rule, sharing_layer()));
  };
  for (const std::string call :
       {"clCreateFromGLBuffer", "clEnqueueAcquireGLObjects", "clEnqueueReleaseGLObjects"}) {
    const Json fallen_back = outcome(call + " 0 1 -1000")["workers"][1];
    EXPECT_EQ(fallen_back["layer_path"], "readback");
    EXPECT_THAT(fallen_back["fallback_reason"].get<std::string>(), HasSubstr(call + " failed"));
    // The first call belongs to the trial of sharing, and the second to the picture.
    const Json recovered = outcome(call + " 1 2 -9999");
    EXPECT_THAT(recovered["incidents"][0]["cause"].get<std::string>(), HasSubstr(call + " failed"));
    EXPECT_EQ(recovered["workers"][0]["interop"], "shared");
  }
}

TEST_F(Faults, AnOverflowStopsTheRunAndSparesTheCheckpoint) {
  const std::string good = undisturbed();
  const std::string pair =
      scratch.write("pair.csv", "mass,x,y,z,vx,vy,vz\n1,-1,0,0,0,0,0\n1,1,0,0,1e17,0,0\n");
  const Exit exit = run_polyglow({"run", pair, "--dt", "1", "--steps", "1000", "--overwrite", "--checkpoint",
                                  scratch / "undisturbed", "--output", scratch / "end.csv"});
  EXPECT_EQ(exit.status, 1);
  EXPECT_THAT(exit.err,
              ContainsRegex("not finite at step [0-9]{2}: the position of particle 2 .*smaller --dt"));
  EXPECT_TRUE(contents(scratch / "undisturbed") == good);
  EXPECT_FALSE(std::filesystem::exists(scratch / "end.csv"));
}

TEST_F(Faults, TheTraceHasEveryWorkersKernelsTransfersAndWaitsEvenAfterAFailure) {
  const Arguments command = run("0,0", "6") + Arguments{"--trace", scratch / "trace", "--overwrite",
                                                        "--checkpoint", scratch / "end"};
  polyglow_json(command);
  std::map<int, std::map<std::string, int>> counts;
  std::map<int, double> queue_ends;
  const Json trace = Json::parse(contents(scratch / "trace"));
  for (const Json& event : trace["traceEvents"]) {
    if (event["ph"] != "X") continue;
    ++counts[event["pid"]][event["cat"]];
    ++counts[event["pid"]][event["name"]];
    if (event["cat"] != "kernel") continue;
    EXPECT_GT(event["dur"], 0);
    EXPECT_GE(event["ts"].get<double>(), queue_ends[event["tid"]] - 0.002);
    queue_ends[event["tid"]] = event["ts"].get<double>() + event["dur"].get<double>();
  }
  ASSERT_EQ(counts.size(), 2);
  for (auto& [process, count] : counts) {
    EXPECT_EQ(count["commit"], 6);
    EXPECT_GE(count["transfer"], 12);
    EXPECT_GE(count["wait for other workers"], 6);
  }
  EXPECT_EQ(run_polyglow(command, fault_layer("predict 0 1+ -5")).status, 1);
  EXPECT_LT(Json::parse(contents(scratch / "trace"))["traceEvents"].size(), trace["traceEvents"].size());
  EXPECT_THAT(
      run_polyglow(run("0") + Arguments{"--trace", scratch / "end", "--checkpoint", scratch / "end"}).err,
      HasSubstr("two outputs"));
}

}  // namespace
}  // namespace polyglow
