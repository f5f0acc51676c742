#include <gmock/gmock.h>

#include <future>

#include "app/engine/live/live_run.hpp"
#include "app/io/scene/scene_file.hpp"
#include "tests/support/process.hpp"
#include "tests/support/running.hpp"

namespace polyglow {
namespace {

class Rewinding : public testing::Test {
 protected:
  static Snapshot input() { return make_scene("collision", 600, 1).value(); }

  void begin(const Parameters& parameters, RunLimit limit = {}) {
    run.emplace(
        [parameters] {
          return std::make_unique<Simulation>(input(), parameters, list_devices(), WorkerPlan{{0, 0}});
        },
        limit, true, [] {});
  }

  /// Returns the state once the run has carried out all commands so far, and is at rest at that step.
  Particles state_at(std::uint64_t step) {
    const auto fetch = [&] {
      std::promise<Capture> capture;
      run->call([&](ParticleSystem& system) { capture.set_value(system.capture().value()); });
      return capture.get_future().get();
    };
    fetch();
    EXPECT_TRUE(eventually([&] {
      return run->status().paused && run->status().step == step && !run->status().rewind.goal;
    })) << run->status().step
        << run->status().trouble;
    const Capture capture = fetch();
    EXPECT_EQ(capture.clock().step, step);
    return capture.snapshot().particles;
  }

  Particles go_to(std::uint64_t step) {
    run->go_to(step);
    return state_at(step);
  }

  void change(double Parameters::*setting, double value) {
    const Parameters old = run->status().parameters;
    Parameters edited = old;
    edited.*setting = value;
    run->retune(old, edited);
    ASSERT_TRUE(
        eventually([&] { return run->status().parameters.*setting == value && !run->status().deploying; }));
  }

  std::optional<LiveRun> run;
};

TEST_F(Rewinding, GivesTheBitsOfARunThatNeverWentBack) {
  for (const Parameters& parameters :
       {Parameters{.softening = 0.1, .time_step = 0.05, .solver = SolverKind::tree},
        Parameters{.softening = 0.1, .time_step = 0.2, .block_steps = true}}) {
    Simulation plain(input(), parameters, list_devices(), {{0}});
    const Particles middle = outcome(plain, 23).first;
    const Particles end = outcome(plain, 70).first;
    begin(parameters);
    go_to(40);
    EXPECT_TRUE(go_to(23) == middle);
    EXPECT_EQ(run->status().rewind.end, 40);
    run->deploy({{0, 0, 0}});
    EXPECT_TRUE(go_to(70) == end);
    EXPECT_TRUE(go_to(0) == input().particles);
    EXPECT_TRUE(go_to(70) == end);
  }
}

TEST_F(Rewinding, RepeatsChangesOfPhysicsAndUndoesThemWithTheirSteps) {
  begin({.softening = 0.1, .time_step = 0.05});
  const Particles unchanged = go_to(30);
  const Particles before = go_to(10);
  change(&Parameters::softening, 0.3);
  EXPECT_EQ(run->status().rewind.end, 10);
  go_to(15);
  change(&Parameters::time_step, 0.02);
  const Particles changed = go_to(30);
  EXPECT_FALSE(changed == unchanged);

  go_to(8);
  EXPECT_EQ(run->status().parameters.softening, 0.1);
  for (int step = 8; step < 30; ++step) run->step_once();
  EXPECT_TRUE(state_at(30) == changed);
  EXPECT_THAT(run->status().rewind.changes, testing::ElementsAre(10, 15));

  run->undo();
  state_at(15);
  EXPECT_EQ(run->status().parameters.time_step, 0.05);
  run->undo();
  EXPECT_TRUE(state_at(10) == before);
  EXPECT_EQ(run->status().rewind.end, 30);
  for (int step = 10; step < 30; ++step) run->step_once();
  EXPECT_TRUE(state_at(30) == unchanged);
  run->undo();
  EXPECT_TRUE(eventually([&] { return run->status().trouble.starts_with("there is no change"); }));
}

TEST_F(Rewinding, RepeatsTheShortStepThatMetTheEndOfARunBackwards) {
  begin({.softening = 0.1, .time_step = 0.05}, {{}, -0.52});
  run->set_paused(false);
  ASSERT_TRUE(eventually([&] { return run->status().time == -0.52 && run->status().paused; }));
  const Particles later = go_to(14);
  go_to(3);
  for (int step = 3; step < 14; ++step) run->step_once();
  EXPECT_TRUE(state_at(14) == later);
  EXPECT_NEAR(run->status().time, -0.67, 1e-12);
}

TEST_F(Rewinding, PausesAtItsLimitAgainAndThenGoesBeyond) {
  begin({.softening = 0.2, .time_step = 0.05}, {9, std::nullopt});
  run->set_paused(false);
  const Particles end = state_at(9);
  go_to(2);
  run->set_paused(false);
  EXPECT_TRUE(state_at(9) == end);
  run->set_paused(false);
  EXPECT_TRUE(eventually([&] { return run->status().step > 9; }));
}

TEST_F(Rewinding, KeepsToABudgetOfTwoStatesOrOfNone) {
  begin({.softening = 0.1, .time_step = 0.05}, {{}, {}, 90'000});
  const Particles middle = go_to(12);
  go_to(20);
  EXPECT_TRUE(go_to(12) == middle);
  EXPECT_THAT(run->status().rewind.steps, testing::ElementsAre(0, 20));
  change(&Parameters::softening, 0.3);
  go_to(25);
  EXPECT_LE(run->status().rewind.bytes, 90'000);

  begin({.softening = 0.1, .time_step = 0.05}, {{}, {}, 0});
  EXPECT_TRUE(go_to(12) == middle);
  run->go_to(3);
  EXPECT_TRUE(state_at(12) == middle);
  change(&Parameters::softening, 0.3);
  EXPECT_EQ(run->status().rewind.bytes, 0);
}

}  // namespace

}  // namespace polyglow
