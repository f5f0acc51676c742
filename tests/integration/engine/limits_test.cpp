// Tests runs that meet a scheduler's signal, a closed pipe, a full disk or a limit on their memory.
#include <csignal>

#include "app/engine/workers/placement/memory_budget.hpp"
#include "platform/memory_limit.hpp"
#include "tests/support/json.hpp"
#include "tests/support/sanitized.hpp"
#include "tests/support/work_folder.hpp"

namespace polyglow {
namespace {

using testing::HasSubstr;

class Limits : public WorkFolder {
 protected:
  static constexpr const char* long_run =
      "run plummer --count 300 --steps 1e9 --checkpoint last --diagnostics-steps 5 --diagnostics ";

  /// Returns the quoted name that follows these words in a message.
  static std::string name_after(const std::string& words, const std::string& message) {
    const std::size_t start = message.rfind(words + " '") + words.size() + 2;
    return message.substr(start, message.find('\'', start) - start);
  }

  void await_rows(std::ptrdiff_t count) const {
    ASSERT_TRUE(eventually([&] { return std::ranges::count(contents(folder / "log.csv"), '\n') > count; }));
  }

  /// Runs the program in a shell, with a pipe or another redirection after it.
  [[nodiscard]] Exit in_shell(const std::string& line, const std::string& redirection) const {
    return Process(command(line, {"bash", "-o", "pipefail", "-c", "\"$@\" " + redirection, "bash"})).wait();
  }

  [[nodiscard]] Environment full_from(const std::string& start) const {
    return preloading("full_disk", {{"FULL_DISK", folder / start}, {"TMPDIR", home / "."}});
  }
};

TEST_F(Limits, EachSignalOfATerminalOrASchedulerEndsARunWithItsCheckpoint) {
  for (const int number : {SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU}) {
    std::filesystem::remove(folder / "log.csv");
    Process job(command(long_run + std::string("log.csv --overwrite")));
    await_rows(3);
    // Such a signal may come again while the checkpoint is written.
    job.signal(number);
    job.signal(number);
    const Exit exit = job.wait();
    EXPECT_EQ(exit.status, 1) << number;
    EXPECT_THAT(exit.err, HasSubstr("the state at step " +
                                    polyglow_json({"info", folder / "last"})["step"].dump() + "."));
  }
}

TEST_F(Limits, ARunUnderNohupOutlivesItsTerminal) {
  Process job(command(long_run + std::string("log.csv"), {"nohup"}));
  await_rows(3);
  job.signal(SIGHUP);
  await_rows(std::ranges::count(contents(folder / "log.csv"), '\n') + 3000);
  EXPECT_THAT(job.err(), testing::Not(HasSubstr("interrupted")));
}

TEST_F(Limits, AClosedPipeEndsARunWithItsCheckpoint) {
  // The readers close the pipe during the steps, after the first message, and before it.
  for (const auto& [log, redirection] : {std::pair{"/dev/stdout", "| head -n 4"},
                                         {"log.csv", "2>&1 | head -n 1"},
                                         {"early.csv", "2>&1 | true"}}) {
    std::filesystem::remove(folder / "last");
    EXPECT_EQ(in_shell(long_run + std::string(log), redirection).status, 1) << redirection;
    EXPECT_EQ(polyglow_json({"info", folder / "last"})["format"], "checkpoint");
  }
}

TEST_F(Limits, AResultThatCannotBePrintedIsAFailure) {
  for (const char* line :
       {"run figure-eight --steps 1 --json", "info figure-eight", "devices --json", "--version"})
    expect_one_message(in_shell(line, ">/dev/full"), 1, "No space left on device");
}

TEST_F(Limits, OnAFullDiskTheCheckpointGoesElsewhereAndResumes) {
  std::filesystem::create_directory(folder / "full");
  const std::string start = "run plummer --count 300 --steps ";
  run(start + "8 --checkpoint unbroken");
  for (const auto& [output, full] :
       {std::pair{"--checkpoint full/last", "full"}, {"--checkpoint last", ""}, {"--output end.csv", ""}}) {
    const Exit exit = attempt(start + "5 " + output, full_from(full));
    expect_one_message(exit, 1, "No space left on device");
    ASSERT_THAT(exit.err, HasSubstr("The state at step 5 is saved in '" +
                                    (*full == '\0' ? home / "." : "polyglow-rescue-")));
    run("run " + name_after("saved in", exit.err) + " --steps 3 --checkpoint resumed");
    EXPECT_TRUE(contents(folder / "resumed") == contents(folder / "unbroken")) << output;
    std::filesystem::remove(folder / "resumed");
  }
}

TEST(HostMemory, IsCountedWithACheckpointBeingWritten) {
  EXPECT_EQ(host_bytes_per_particle(Footprint(Parameters())), 376);
}

TEST_F(Limits, ARunThatCannotFitItsAddressSpaceIsRefusedBeforeItsParticlesAreMade) {
  if (sanitized) GTEST_SKIP() << "sanitizers reserve more than any limit allows";
  const Exit exit =
      Process(command("run plummer --count 9e6 --solver direct --devices 0", {"prlimit", "--as=3500000000"}))
          .wait();
  expect_one_message(exit, 2, "the limit on the address space (ulimit -v) leaves");
}

TEST(HostMemory, IsLimitedByEveryControlGroupAboveTheProcess) {
  const auto limit = [](const std::string& groups, const Environment& files) {
    const Scratch root;
    for (const auto& [name, text] : files) {
      std::filesystem::create_directories(
          std::filesystem::path(root / ("sys/fs/cgroup/" + name)).parent_path());
      std::ofstream(root / ("sys/fs/cgroup/" + name)) << text << '\n';
    }
    std::filesystem::create_directories(root / "proc/self");
    std::ofstream(root / "proc/self/cgroup") << groups;
    return control_group_limit(root / "");
  };
  EXPECT_EQ(
      limit("0::/job/step/task\n",
            {{"job/memory.max", "900"}, {"job/step/memory.max", "700"}, {"job/step/task/memory.max", "max"}}),
      700);
  EXPECT_EQ(limit("5:cpu:/other\n4:memory:/job\n",
                  {{"memory/job/memory.limit_in_bytes", "500"}, {"memory/other/memory.limit_in_bytes", "1"}}),
            500);
  EXPECT_EQ(limit("4:memory:/outside/the/container\n", {{"memory/memory.limit_in_bytes", "300"}}), 300);
  EXPECT_EQ(limit("0::/\n", {{"memory.max", "max"}}), std::nullopt);
}

TEST_F(Limits, TasksOfSrunThatCannotFindEachOtherAreRefused) {
  const std::string line = "run figure-eight --steps 1 --output end.csv";
  for (const char* task : {"0", "3"}) {
    Environment step{
        {"SLURM_STEP_ID", "0"}, {"SLURM_NTASKS", "4"}, {"SLURM_STEP_NUM_TASKS", "4"}, {"SLURM_PROCID", task}};
    expect_refusal(line, "srun started 4 tasks with no PMI", step);
    step["POLYGLOW_ALONE"] = "1";
    run(line, step);
  }
  // A batch script is one process, however many tasks its job may have.
  run(line, {{"SLURM_NTASKS", "4"}, {"SLURM_PROCID", "0"}});
}

}  // namespace
}  // namespace polyglow
