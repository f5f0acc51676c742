#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <csignal>
#include <fstream>
#include <map>

#include "app/engine/workers/placement/worker_list.hpp"
#include "tests/mpi/mpirun.hpp"
#include "tests/support/json.hpp"
#include "tests/support/pictures.hpp"

namespace polyglow {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The parameter is the solver.
class Ranks : public testing::TestWithParam<std::string> {
 protected:
  [[nodiscard]] Arguments run(const std::string& name) const {
    return {"run",      "collision",
            "--count",  "6000",
            "--steps",  "4",
            "--solver", GetParam(),
            "--size",   "320x200",
            "--output", scratch / (name + ".csv"),
            "--frame",  scratch / (name + ".png")};
  }

  /// Expects the job to give the results of one process, and returns its report on the workers.
  Json same_as_one_process(const Arguments& job) {
    const Json alone = polyglow_json(run("one"));
    const Exit exit = Process(mpirun() + job).wait();
    EXPECT_EQ(exit.status, 0) << exit.err;
    EXPECT_EQ(occurrences(exit.err, "6000 particles"), 1);
    const Json together = Json::parse(exit.out);
    for (const char* key : {"energy_initial", "energy_final", "momentum_final", "force_error"})
      EXPECT_EQ(together[key], alone[key]) << key;
    EXPECT_TRUE(contents(scratch / "many.csv") == contents(scratch / "one.csv"));
    EXPECT_LE(largest_difference(read_png(scratch / "many.png"), read_png(scratch / "one.png")), 1);
    return together["workers"];
  }

  Scratch scratch;
};

INSTANTIATE_TEST_SUITE_P(Solver, Ranks, testing::Values("direct", "tree"),
                         [](const auto& solver) { return solver.param; });

TEST_P(Ranks, GiveTheResultAndPictureOfOneProcess) {
  const Json workers = same_as_one_process(ranks(3, run("many") + Arguments{"--json"}));
  ASSERT_EQ(workers.size(), 3);
  for (std::size_t rank = 0; rank < 3; ++rank) {
    EXPECT_EQ(workers[rank]["rank"], rank);
    EXPECT_NEAR(workers[rank]["count"].get<double>(), 2000, 200);
    EXPECT_GT(workers[rank]["bytes_received_per_step"], 0);
    EXPECT_NE(workers[rank]["gl_renderer"], "none");
  }
}

TEST_P(Ranks, MayHaveDifferentWorkersAndARankZeroWithNoParticles) {
  const Arguments command = run("many") + Arguments{"--json", "--shares", "0,1,2,0,3", "--devices"};
  const Json workers = same_as_one_process(ranks(1, command + Arguments{"0"}) + Arguments{":"} +
                                           ranks(2, command + Arguments{"0,0"}));
  ASSERT_EQ(workers.size(), 5);
  EXPECT_EQ(workers[0]["count"], 0);
  EXPECT_EQ(workers[4]["rank"], 2);
  EXPECT_NEAR(workers[4]["count"].get<double>(), 3000, 200);
}

TEST_P(Ranks, AnalyseAndRunBackwardsAsOneProcessDoes) {
  const Arguments analyse{"analyse", "collision", "--count", "3000", "--solver", GetParam(), "--json"};
  const Exit exit = Process(mpirun() + ranks(3, analyse)).wait();
  ASSERT_EQ(exit.status, 0) << exit.err;
  EXPECT_EQ(Json::parse(exit.out), Json::parse(run_polyglow(analyse).out));

  const auto rewind = [&](const std::string& name) {
    return Arguments{"run",      "collision", "--count", "3000",     "--solver",
                     GetParam(), "--until",   "-0.05",   "--output", scratch / name};
  };
  EXPECT_EQ(polyglow_json(rewind("one.csv"))["time"], -0.05);
  ASSERT_EQ(Process(mpirun() + ranks(2, rewind("many.csv"))).wait().status, 0);
  EXPECT_TRUE(contents(scratch / "many.csv") == contents(scratch / "one.csv"));
}

TEST_P(Ranks, ResumeFromOneProcessAndHandBackToIt) {
  const Arguments start{"run", "collision", "--count", "3000", "--solver", GetParam(), "--checkpoint"};
  polyglow_json(start + Arguments{scratch / "unbroken", "--steps", "9"});
  polyglow_json(start + Arguments{scratch / "3", "--steps", "3"});
  const Arguments middle{"run",
                         scratch / "3",
                         "--steps",
                         "3",
                         "--checkpoint",
                         scratch / "6",
                         "--checkpoint-seconds",
                         "0",
                         "--diagnostics",
                         scratch / "log.csv",
                         "--diagnostics-steps",
                         "2"};
  const Exit exit = Process(mpirun() + ranks(3, middle)).wait();
  ASSERT_EQ(exit.status, 0) << exit.err;
  EXPECT_EQ(occurrences(contents(scratch / "log.csv"), "\n"), 4);
  polyglow_json({"run", scratch / "6", "--steps", "3", "--checkpoint", scratch / "resumed"});
  EXPECT_TRUE(contents(scratch / "resumed") == contents(scratch / "unbroken"));
}

TEST_P(Ranks, AllEndWithOneMessageAndACheckpointIfOneDeviceFails) {
  const Arguments command = run("many") + Arguments{"--devices", "0,0", "--checkpoint", scratch / "rescued"};
  for (const char* rule : {"clEnqueueNDRangeKernel 2 2 -5", "commit 1 2 -5"}) {
    std::filesystem::remove(scratch / "rescued");
    expect_one_message(ranks(2, command) + Arguments{":"} + ranks(1, command, fault_layer(rule)), 1,
                       "rank 2: device 0");
    EXPECT_EQ(polyglow_json({"info", scratch / "rescued"})["format"], "checkpoint");
  }
  EXPECT_FALSE(std::filesystem::exists(scratch / "many.csv"));
}

TEST(Cluster, TakesBlockStepsAndMovesTracersAsOneProcessDoes) {
  const Scratch scratch;
  for (const Arguments& system :
       {Arguments{"tidal-stream", "--solver", "tree", "--block-steps", "--dt", "0.004"},
        Arguments{"rings"}}) {
    const Arguments command = Arguments{"run"} + system +
                              Arguments{"--count", "3000", "--steps", "2", "--overwrite", "--checkpoint"};
    polyglow_json(command + Arguments{scratch / "one"});
    EXPECT_EQ(Process(mpirun() + ranks(3, command + Arguments{scratch / "many"})).wait().status, 0);
    EXPECT_TRUE(contents(scratch / "many") == contents(scratch / "one")) << system[0];
  }
}

TEST(Cluster, ExchangesLocallyEssentialTreesBetweenAndWithinRanks) {
  // Nine workers are too many for a replica.
  const Scratch scratch;
  const Arguments command{"run",  "collision", "--count", "6000",        "--solver",
                          "tree", "--steps",   "2",       "--checkpoint"};
  polyglow_json(command + Arguments{scratch / "one"});
  EXPECT_EQ(
      Process(mpirun() + ranks(3, command + Arguments{scratch / "many", "--devices", "0,0,0"})).wait().status,
      0);
  EXPECT_TRUE(contents(scratch / "many") == contents(scratch / "one"));
}

TEST(Cluster, RecordsTheFramesOfOneProcess) {
  const Scratch scratch;
  const auto record = [&](const std::string& input, const std::string& name) {
    return Arguments{"record", input,      "--frames",
                     "3",      "--size",   "160x100",
                     "--json", "--output", scratch / (name + ".png")};
  };
  const auto expect_same_frames = [&](const std::string& input, const std::string& name,
                                      const Arguments& more) {
    EXPECT_EQ(run_polyglow(record(input, name + "-one") + more).status, 0);
    const Exit exit = Process(mpirun() + ranks(2, record(input, name + "-two") + more)).wait();
    ASSERT_EQ(exit.status, 0) << exit.err;
    EXPECT_EQ(Json::parse(exit.out)["frames"], 3);
    EXPECT_EQ(occurrences(exit.err, "saved "), 1);
    for (const char* frame : {"_000000.png", "_000002.png"})
      EXPECT_LE(largest_difference(read_png(scratch / (name + "-two" + frame)),
                                   read_png(scratch / (name + "-one" + frame))),
                1);
  };
  expect_same_frames("collision", "run", {"--count", "3000", "--solver", "tree", "--steps", "5"});

  std::filesystem::create_directory(scratch / "series");
  polyglow_json({"run", "collision", "--count", "1000", "--steps", "2", "--series",
                 scratch / "series/snap.hdf5", "--series-steps", "1"});
  expect_same_frames(scratch / "series", "played", {});
}

TEST(Cluster, KeepsTheVideoAndTheRunIfADeviceFails) {
  const Scratch scratch;
  const Arguments command{"record", "collision", "--count", "2000",     "--frames",
                          "30",     "--size",    "160x100", "--output", scratch / "film.mp4"};
  const Arguments in_scratch{"--wdir", scratch / ""};
  const Exit exit = Process(mpirun() + in_scratch + ranks(1, command) + Arguments{":"} + in_scratch +
                            ranks(1, command, fault_layer("commit 0 9 -5")))
                        .wait();
  EXPECT_EQ(exit.status, 1);
  EXPECT_THAT(exit.err, HasSubstr("is saved in"));
  EXPECT_THAT(exit.err, HasSubstr("The video ends there, with 9 frames"));
  EXPECT_TRUE(std::filesystem::exists(scratch / "film.mp4"));
}

TEST(Cluster, BenchmarksItsFirstDeviceAloneAndThenAllRanks) {
  const Scratch scratch;
  const Arguments command{"bench",  "--quick",  "--cases",          "tree-32k,buffer-staged",
                          "--json", "--output", scratch / "results"};
  const Exit exit = Process(mpirun() + ranks(2, command)).wait();
  ASSERT_EQ(exit.status, 0) << exit.err;
  const Json results = Json::parse(exit.out);
  EXPECT_EQ(results, Json::parse(contents(scratch / "results/results.json")));
  EXPECT_TRUE(results["complete"]);
  EXPECT_THAT(results["devices"][1]["name"].get<std::string>(), HasSubstr("(rank 1)"));
  ASSERT_EQ(results["cases"].size(), 4);
  for (std::size_t index = 0; index < 4; ++index) {
    const Json& result = results["cases"][index];
    EXPECT_EQ(result["status"], "scored");
    // Both ranks use this machine's one processor.
    EXPECT_EQ(result["lineup"], index % 2 == 0 ? "alone" : "shared_device");
    EXPECT_EQ(result["workers"].back()["device"], results["devices"][index % 2]["index"]);
  }
}

TEST(Cluster, TheSlurmScriptRequeuesItsJobUntilTheRunHasFinished) {
  const Scratch scratch;
  // These stand in for Slurm's commands. The step is a small run of two ranks, with the script's other
  // options.
  const std::string small = R"("${@:2:3}" --count 600 --steps "$STEPS" "${@:9}")";
  for (const auto& [name, body] : std::map<std::string, std::string>{
           {"srun", fmt::format(R"(exec {} -n 2 sh -c 'echo $$ >>ranks; exec "$@"' rank {})",
                                fmt::join(mpirun(), " "), small)},
           {"scancel", R"(kill -USR1 $(cat ranks))"},
           {"scontrol", R"(echo "$@" >>requests)"}}) {
    std::ofstream(scratch / name) << "#!/usr/bin/env bash\n" << body << '\n';
    std::filesystem::permissions(scratch / name, std::filesystem::perms::owner_all);
  }
  const std::string script = POLYGLOW_EXAMPLES "/slurm.sh";
  const auto job = [&](const std::string& steps) {
    const std::string setup =
        fmt::format(R"(cd "$0"; PATH=$0:$1:$PATH STEPS={} SLURM_JOB_ID=7 exec bash "$2")", steps);
    return Arguments{"bash", "-c", setup, scratch / "", built(""), script};
  };

  Process first(job("100000000"));
  ASSERT_TRUE(eventually([&] { return std::filesystem::exists(scratch / "log.csv"); }));
  first.signal(SIGUSR1);
  const Exit interrupted = first.wait();
  EXPECT_EQ(interrupted.status, 0);
  EXPECT_EQ(contents(scratch / "requests"), "requeue 7\n");

  const std::string words = "hold the state at step ";
  ASSERT_THAT(interrupted.err, HasSubstr(words));
  const std::uint64_t stopped =
      std::stoull(interrupted.err.substr(interrupted.err.find(words) + words.size()));
  for (int repeat = 0; repeat < 2; ++repeat) {
    const Exit exit = Process(job(std::to_string(stopped + 3))).wait();
    EXPECT_EQ(exit.status, 0) << exit.err;
    EXPECT_THAT(exit.err, HasSubstr(fmt::format("resumed at step {},", repeat == 0 ? stopped : stopped + 3)));
  }
  EXPECT_EQ(contents(scratch / "requests"), "requeue 7\n");
}

TEST(Cluster, SavesARunThatItStopsForItsErrors) {
  const Scratch scratch;
  std::ofstream(scratch / "head-on.csv") << "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n1,1,0,0,0,0,0\n";
  expect_one_message(
      ranks(2, {"run", scratch / "head-on.csv", "--until", "2", "--checkpoint", scratch / "end"}), 1,
      "is saved in");
  EXPECT_EQ(polyglow_json({"info", scratch / "end"})["format"], "checkpoint");
}

TEST(Cluster, LetsOneRankAloneTryABufferPath) {
  const Arguments command{"run", "plummer", "--count", "500", "--steps", "2"};
  const Exit exit = Process(mpirun() + ranks(1, command + Arguments{":"}) +
                            ranks(1, command + Arguments{"--interop", "staged"}))
                        .wait();
  EXPECT_EQ(exit.status, 0) << exit.err;
}

TEST(Cluster, WritesTheForcesOnce) {
  const Scratch scratch;
  const Arguments command{"forces", "plummer", "--count", "3000", "--solver", "tree", "--output"};
  polyglow_json(command + Arguments{scratch / "one.csv"});
  EXPECT_EQ(Process(mpirun() + ranks(3, command + Arguments{scratch / "many.csv"})).wait().status, 0);
  EXPECT_TRUE(contents(scratch / "many.csv") == contents(scratch / "one.csv"));
}

TEST(Cluster, BadInputOnAnyRankGetsOneMessage) {
  const Scratch scratch;
  const Arguments bench{"bench", "--output", scratch / "results"};
  const Arguments good{"run", "plummer", "--count", "500"};
  expect_one_message(ranks(3, {"run", "--nonsense"}), 2, "--help");
  expect_one_message(ranks(1, good + Arguments{"--json", ":"}) + ranks(2, good), 2,
                     "options are not those of rank 0");
  expect_one_message(ranks(1, bench + Arguments{"--quick", ":"}) + ranks(1, bench), 2,
                     "options are not those of rank 0");
  const Arguments with = good + Arguments{"--output", scratch / "end.hdf5", "--with"};
  expect_one_message(
      ranks(1, with + Arguments{"potential", ":"}) + ranks(1, with + Arguments{"acceleration"}), 2,
      "options are not those of rank 0");
  expect_one_message(ranks(3, {"plummer"}), 2, "the window runs in one process");
  expect_one_message(ranks(3, good + Arguments{"--shares", "1,2"}), 2, "1 or 3, not 2");
  expect_one_message(ranks(2, good) + Arguments{":"} + ranks(1, {"run", "missing.csv"}), 2,
                     "rank 2: there is no file");
  expect_one_message(ranks(2, good) + Arguments{":"} + ranks(1, good + Arguments{"--seed", "2"}), 2,
                     "not those of rank 0");
}

TEST(Cluster, AnInterruptOfOneRankStopsAllAndKeepsTheState) {
  const Scratch scratch;
  const Arguments command{"run",     "plummer",   "--count",  "2000",
                          "--steps", "100000000", "--output", scratch / "end.csv"};
  const Arguments writing_its_id{
      ":", "-n", "1", "sh", "-c", R"(echo $$ >"$0"; exec "$@")", scratch / "id", built("polyglow")};
  Process job(mpirun() + ranks(2, command) + writing_its_id + command);
  ASSERT_TRUE(eventually([&] { return occurrences(job.err(), " left\n") > 0; }));
  kill(std::stoi(contents(scratch / "id")), SIGINT);
  const Exit exit = job.wait();
  EXPECT_EQ(exit.status, 1);
  EXPECT_EQ(occurrences(exit.err, "interrupted"), 1);
  EXPECT_EQ(occurrences(contents(scratch / "end.csv"), "\n"), 2001);
}

TEST(Cluster, IsNotJoinedWithoutALauncher) {
  // MPI could not be initialised with this setting, so success shows that the program did not try.
  EXPECT_EQ(run_polyglow({"run", "plummer", "--count", "100", "--steps", "1"}, {{"OMPI_MCA_pml", "missing"}})
                .status,
            0);
}

TEST(Cluster, DividesAMachinesDevicesAmongItsRanks) {
  const std::vector<std::size_t> gpus{0, 1, 3, 4, 5};
  const auto devices_of = [&](std::size_t rank, std::size_t size) {
    std::vector<DeviceSighting> sightings;
    for (std::size_t other = 0; other < size; ++other) {
      for (const std::size_t gpu : gpus) sightings.push_back({other, gpu, gpu});
    }
    return deal_devices(sightings, rank);
  };
  EXPECT_EQ(devices_of(0, 1), gpus);
  EXPECT_THAT(devices_of(0, 2), ElementsAre(0, 3, 5));
  EXPECT_THAT(devices_of(1, 2), ElementsAre(1, 4));
  EXPECT_THAT(devices_of(2, 5), ElementsAre(3));
  EXPECT_THAT(devices_of(6, 8), ElementsAre(1));
}

/// Runs two ranks, each in its own environment, and returns every worker's rank and device.
Json workers_of_two_ranks(const Environment& first, const Environment& second) {
  const Arguments command{"run", "plummer", "--count", "2048", "--steps", "0", "--kernels", "cpu", "--json"};
  const Exit exit =
      Process(mpirun() + ranks(1, command, first) + Arguments{":"} + ranks(1, command, second)).wait();
  EXPECT_EQ(exit.status, 0) << exit.err;
  const Json run = Json::parse(exit.out);
  Json workers;
  for (const Json& worker : run["workers"]) workers.push_back({worker["rank"], worker["device"]});
  return workers;
}

TEST(Cluster, ARankUsesEveryGpuThatItAloneIsShown) {
  for (const char* driver : {"twins", "rocm"}) {
    const Environment two = disguised(driver, 2);
    Environment other_two = two;
    other_two["DISGUISE_FIRST"] = "3";
    EXPECT_EQ(workers_of_two_ranks(two, other_two), Json({{0, 0}, {0, 1}, {1, 0}, {1, 1}})) << driver;
    EXPECT_EQ(workers_of_two_ranks(two, two), Json({{0, 0}, {1, 1}})) << driver;
  }
}

TEST(Cluster, IsJoinedUnderALauncherThatOnlySpeaksPmix) {
  const Arguments without_open_mpis_own{
      "-n", "2", "env", "-u", "OMPI_COMM_WORLD_SIZE", "-u", "OMPI_COMM_WORLD_RANK"};
  const Exit exit =
      Process(mpirun() + without_open_mpis_own +
              Arguments{built("polyglow"), "run", "plummer", "--count", "500", "--steps", "1", "--json"})
          .wait();
  ASSERT_EQ(exit.status, 0) << exit.err;
  EXPECT_EQ(Json::parse(exit.out)["workers"].size(), 2);
}

TEST(Cluster, ResumesWithOneCommandLineAndRefusesAnotherRunsFilesOnce) {
  const Scratch scratch;
  const auto command = [&](const char* name, const char* steps, const Arguments& more) {
    return Arguments{"run", "plummer", "--count", "600", "--steps", steps, "--checkpoint", scratch / name} +
           more;
  };
  polyglow_json(command("unbroken", "6", {}));
  for (const char* steps : {"2", "6", "6"})
    EXPECT_EQ(Process(mpirun() + ranks(2, command("last", steps, {"--resume"}))).wait().status, 0);
  EXPECT_TRUE(contents(scratch / "last") == contents(scratch / "unbroken"));
  expect_one_message(ranks(2, command("last", "6", {"--seed", "5"})), 2, "belongs to another run");
}

}  // namespace
}  // namespace polyglow
