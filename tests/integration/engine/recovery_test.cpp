// A simulation whose workers fail, through helpers/fault_layer.cpp.
#include <dlfcn.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "app/engine/frames/offscreen.hpp"
#include "app/engine/live/live_run.hpp"
#include "app/engine/simulation.hpp"
#include "compute/model/option_name.hpp"
#include "compute/settings/preferences.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/process.hpp"
#include "tests/support/systems.hpp"

namespace polyglow {
namespace {

using testing::HasSubstr;

/// Returns how often the last rule struck.
int set_fault(const std::string& rule) {
  static void* const layer = dlopen(built("libfault_layer.so").c_str(), RTLD_NOW);
  return reinterpret_cast<int (*)(const char*)>(dlsym(layer, "set_fault"))(rule.c_str());
}

/// All that a checkpoint holds, and the totals.
using Ending = std::tuple<std::vector<std::byte>, std::vector<std::byte>, std::vector<std::byte>,
                          std::vector<std::byte>, double, double, Totals, Totals>;

Ending ending_of(Simulation& simulation) {
  const Totals totals = simulation.measure().value();
  const auto restart = simulation.capture()->checkpoint().restart;
  return {restart->columns[index_of(Column::position)],
          restart->columns[index_of(Column::velocity)],
          restart->columns[index_of(Column::force)],
          restart->columns[index_of(Column::smoothing)],
          simulation.time(),
          simulation.run_state().tolerance_scale,
          totals,
          *simulation.run_state().initial_totals};
}

void go_until(Simulation& simulation, double time) {
  while (simulation.advance_towards(time, 3) > 0) {
  }
}

/// Has whole and shortened steps, a state that is kept, and looks.
Ending journey(Simulation& simulation) {
  go_until(simulation, 0.025);
  simulation.inspector().landmarks();
  simulation.capture();
  go_until(simulation, 0.052);
  simulation.force_error();
  go_until(simulation, 0.08);
  return ending_of(simulation);
}

class Recovering : public testing::TestWithParam<SolverKind> {
 protected:
  void TearDown() override { set_fault(""); }

  static std::unique_ptr<Simulation> start(const WorkerPlan& plan, const FaultPolicy& fault_policy = {},
                                           const std::optional<Screen>& screen = {}) {
    return std::make_unique<Simulation>(
        Snapshot{unequal_cluster(700)},
        Parameters{.softening = 0.05, .time_step = 0.01, .solver = GetParam()}, list_devices(), plan, screen,
        single_process(), fault_policy);
  }

  /// Kernels are compiled by then, so a short silence is a hang.
  static FaultPolicy impatient() {
    journey(*start({{0, 0}}));
    return {.hang_seconds = 1.5};
  }

  const Ending undisturbed = journey(*start({{0}}));
};

INSTANTIATE_TEST_SUITE_P(Solver, Recovering, testing::Values(SolverKind::direct, SolverKind::tree),
                         [](const auto& solver) { return std::string(name_of(solver.param)); });

TEST_P(Recovering, FromEachKindOfCallEndsWithTheSameBits) {
  const bool tree = GetParam() == SolverKind::tree;
  int rules = 0;
  for (const char* call :
       {"clCreateBuffer", "clSetKernelArg", "clEnqueueNDRangeKernel", "clEnqueueReadBuffer",
        "clEnqueueWriteBuffer", "clEnqueueCopyBuffer", "clEnqueueMapBuffer", "clEnqueueMarkerWithWaitList",
        "clFlush", "clFinish", "clWaitForEvents"}) {
    int strikes = 0;
    for (const int nth : tree ? std::vector{1, 60} : std::vector{1, 8, 25}) {
      const bool known = ++rules % 3 != 0;
      const std::string rule = fmt::format("{} {} {}+ {}", call, 1 + rules % 2, nth, known ? -5 : -9999);
      const auto simulation = start({{0, 0}});
      set_fault(rule);
      EXPECT_TRUE(journey(*simulation) == undisturbed) << rule;
      if (set_fault("") == 0) continue;
      ++strikes;
      ASSERT_EQ(simulation->incidents().size(), 1) << rule;
      EXPECT_THAT(simulation->incidents()[0].cause,
                  HasSubstr(known ? " failed with CL_OUT_OF_RESOURCES" : " failed with error -9999"));
      EXPECT_EQ(simulation->workers().at(0).count, 700);
    }
    EXPECT_GT(strikes, 0) << call;
  }
}

/// Goes on with another time step, as the window and the library ask for one.
void change_time_step(Simulation& simulation, double time_step) {
  Request request{preferences_for(simulation.parameters())};
  request.wanted.time_step = time_step;
  simulation.change(request);
}

TEST_P(Recovering, ChangingTheTimeStepMovesNoParticleThroughTheHost) {
  const auto simulation = start({{0, 0}});
  go_until(*simulation, 0.03);
  Parameters shorter = simulation->parameters();
  shorter.time_step = 0.004;
  Simulation resumed(simulation->capture()->checkpoint(), shorter, list_devices(), {{0}});
  go_until(resumed, 0.05);

  const auto changed = start({{0, 0}});
  go_until(*changed, 0.03);
  for (const auto& [call, time_step] :
       {std::pair{"clEnqueueReadBuffer", 0.02}, {"clEnqueueWriteBuffer", 0.004}}) {
    set_fault(fmt::format("{} 1 1+ -5", call));
    change_time_step(*changed, time_step);
    EXPECT_EQ(set_fault(""), 0) << call;
  }
  go_until(*changed, 0.05);
  EXPECT_TRUE(ending_of(*changed) == ending_of(resumed));
}

TEST_P(Recovering, RepeatsChangesOfTheTimeStep) {
  const auto run = [&](const WorkerPlan& plan, const char* rule) {
    const auto simulation = start(plan);
    go_until(*simulation, 0.025);
    change_time_step(*simulation, 0.004);
    go_until(*simulation, 0.043);
    change_time_step(*simulation, 0.007);
    simulation->advance(1);
    set_fault(rule);
    const Ending ending = ending_of(*simulation);
    EXPECT_EQ(simulation->incidents().size(), plan.devices.size() - 1);
    EXPECT_EQ(simulation->parameters().time_step, 0.007);
    return ending;
  };
  const Ending expected = run({{0}}, "");
  EXPECT_TRUE(run({{0, 0}}, "clEnqueueReadBuffer 1 1+ -5") == expected);
}

TEST_P(Recovering, KeepsAChangeOfTheTimeStepIfAWorkerIsLostWhileStepsAreUndone) {
  const auto simulation = start({{0, 0}});
  go_until(*simulation, 0.03);
  change_time_step(*simulation, 1e30);
  // A worker makes buffers when it loads the recovery copy, and none in a step of the direct solver.
  set_fault("clCreateBuffer 1 1+ -5");
  EXPECT_THROW(simulation->advance(1), NotFinite);
  EXPECT_EQ(simulation->incidents().size(), 1);
  EXPECT_EQ(simulation->step(), 3);
  EXPECT_EQ(simulation->parameters().time_step, 1e30);
}

TEST_P(Recovering, StepsThatOverflowGoBackToWhereTheTimeStepWasChanged) {
  const auto simulation = start({{0, 0}});
  go_until(*simulation, 0.03);
  change_time_step(*simulation, 1e30);
  EXPECT_THROW(simulation->advance(1), NotFinite);
  EXPECT_EQ(simulation->step(), 3);
  EXPECT_EQ(simulation->parameters().time_step, 1e30);

  const auto unchanged = start({{0}});
  go_until(*unchanged, 0.03);
  EXPECT_TRUE(simulation->particles() == unchanged->particles());
}

TEST_P(Recovering, RepeatsShortenedStepsAndACalibration) {
  const auto run = [&](const WorkerPlan& plan, const char* rule) {
    const auto simulation = start(plan);
    go_until(*simulation, 0.975);
    simulation->capture();
    for (const double time : {0.9876, 1.0234, 1.04}) go_until(*simulation, time);
    simulation->measure();
    set_fault(rule);
    const Ending ending = ending_of(*simulation);
    EXPECT_EQ(simulation->incidents().size(), plan.devices.size() - 1);
    return ending;
  };
  const Ending expected = run({{0}}, "");
  // The third read is in the middle of copying the state.
  EXPECT_TRUE(run({{0, 0}, {1, 0}}, "clEnqueueReadBuffer 1 3 -5") == expected);
}

TEST_P(Recovering, GoesOnToTheLastWorkerAndThenRescuesTheState) {
  std::optional<Snapshot> rescued;
  std::vector<Incident> told;
  const auto simulation = start({{0, 0, 0}, {1, 2, 3}},
                                {.on_incident = [&](const Incident& incident) { told.push_back(incident); },
                                 .rescue =
                                     [&](const Capture& capture) {
                                       rescued = capture.checkpoint();
                                       return "Rescued";
                                     }});
  go_until(*simulation, 0.025);
  simulation->capture();
  set_fault("commit 0 1 -36");
  const auto failure = [&] { return complaint<std::runtime_error>([&] { simulation->advance(1); }); };
  EXPECT_THAT(failure(), testing::EndsWith("CL_INVALID_COMMAND_QUEUE (-36). No worker is left. Rescued. " +
                                           command_name("doctor") + " tests the drivers"));
  EXPECT_EQ(told, simulation->incidents());
  set_fault("");
  EXPECT_THAT(failure(), HasSubstr("No worker is left"));

  Simulation resumed(rescued.value(), simulation->parameters(), list_devices(), {{0}});
  EXPECT_EQ(resumed.step(), 3);
  for (const double time : {0.052, 0.08}) go_until(resumed, time);
  EXPECT_TRUE(ending_of(resumed) == undisturbed);
}

TEST_P(Recovering, FromAHangEvenIfTheWorkerWakesLater) {
  const FaultPolicy fault_policy = impatient();
  const auto rules = GetParam() == SolverKind::tree
                         ? std::vector{"walk_leaves 1 9 hang"}
                         : std::vector{"clEnqueueReadBuffer 2 9 hang", "clFinish 1 6 hang",
                                       "clEnqueueWriteBuffer 2 5 hang", "predict 2 4 -5!"};
  for (const char* rule : rules) {
    auto simulation = start({{0, 0}}, fault_policy);
    set_fault(rule);
    EXPECT_TRUE(journey(*simulation) == undisturbed) << rule;
    ASSERT_EQ(simulation->incidents().size(), 1) << rule;
    EXPECT_THAT(simulation->incidents()[0].cause,
                HasSubstr(std::string_view(rule).ends_with('!') ? "CL_OUT_OF_RESOURCES" : "it hung in cl"));
    // It wakes to find all that it worked for gone.
    simulation.reset();
    set_fault("");
  }
  EXPECT_TRUE(journey(*start({{0}})) == undisturbed);
}

TEST_P(Recovering, FromAFailureWhileDrawingGivesTheSamePicture) {
  Offscreen offscreen(std::nullopt, list_devices().front());
  const auto picture = [&](const char* rule) {
    const auto simulation = start({{0, 0}}, {}, offscreen.screen());
    go_until(*simulation, 0.03);
    const View view = automatic_view(*simulation, 96, 64);
    set_fault(rule);
    const Image image{96, 64, read_pixels(offscreen.render(*simulation, view))};
    EXPECT_EQ(simulation->incidents().size(), set_fault(""));
    EXPECT_EQ(simulation->step(), 3);
    return image;
  };
  const Image expected = picture("");
  EXPECT_GT(part_above(expected, 60), 0.01);
  EXPECT_LE(largest_difference(picture("splat 2 1 -5"), expected), 1);
}

TEST_P(Recovering, NamesTheStepThatOverflowsWhateverTheSplit) {
  Particles particles = unequal_cluster(700);
  particles[41].velocity.x = 0x1p55;
  const auto failure = [&](const WorkerPlan& plan) {
    Simulation simulation({particles}, {.softening = 0.05, .time_step = 2, .solver = GetParam()},
                          list_devices(), plan);
    const std::string message = complaint<NotFinite>([&] { go_until(simulation, 1000); });
    EXPECT_TRUE(std::isfinite(simulation.measure().value().energy()));
    return message;
  };
  const std::string alone = failure({{0}});
  EXPECT_THAT(
      spell_as_flags(alone),
      testing::ContainsRegex("not finite at step [1-9][0-9]: the position of particle 42 .*smaller --dt"));
  EXPECT_EQ(failure({{0, 0}}), alone);
}

TEST(BlockSteps, EndWithTheSameBitsAfterAWorkerFailsInASubstep) {
  const auto run = [](const std::string& fault) {
    Simulation simulation({unequal_cluster(700)}, {.softening = 0.01, .time_step = 0.04, .block_steps = true},
                          list_devices(), {{0, 0}});
    set_fault(fault);
    const Ending ending = journey(simulation);
    EXPECT_EQ(set_fault(""), simulation.incidents().size());
    return std::pair(ending, simulation.workers().size());
  };
  EXPECT_TRUE(run("commit 1 7 -5") == std::pair(run("").first, std::size_t{1}));
}

TEST(Start, FailsWithTheDeviceAndTheCall) {
  const auto start = [] { Simulation({unequal_cluster(50)}, {}, list_devices(), {{0, 0}}); };
  start();
  for (const std::string call :
       {"clCreateContext", "clCreateCommandQueue", "clBuildProgram", "clCreateKernel", "clCreateBuffer",
        "clEnqueueFillBuffer", "clEnqueueWriteBuffer"}) {
    set_fault(call + " 2 1+ -6");
    EXPECT_THAT(complaint<std::runtime_error>(start),
                testing::ContainsRegex("^device 0 .*" + call + " failed with CL_OUT_OF_HOST_MEMORY"));
  }
  // A binary that the driver refuses is compiled anew.
  set_fault("clCreateProgramWithBinary 1 1 -42");
  start();
  EXPECT_EQ(set_fault(""), 1);
}

TEST(Start, RepeatsABuildThatPoclFailsWithNoError) {
  ProgramCache no_cache("");
  const Device device(list_devices().front(), no_cache);
  const auto build = [&](const std::string& body) {
    no_cache.build(device.context(), device.info(), "kernel void k() {" + body + "}", "");
  };
  set_fault("clBuildProgram 0 1 -11");
  build("");
  EXPECT_EQ(set_fault("clBuildProgram 0 1+ -11"), 1);
  EXPECT_THAT(complaint<std::runtime_error>([&] { build(""); }), testing::HasSubstr("cannot compile"));
  // A source that is wrong is not compiled a second time.
  set_fault("clBuildProgram 0 2 -6");
  EXPECT_THAT(complaint<std::runtime_error>([&] { build("absent = 1;"); }), testing::HasSubstr("absent"));
  EXPECT_EQ(set_fault(""), 0);
}

TEST(LiveRun, OutlivesAWorkerAndPausesAtAnOverflow) {
  Particles particles = unequal_cluster(300);
  particles[0].velocity.x = 0x1p52;
  LiveRun run(
      [&] {
        return std::make_unique<Simulation>(Snapshot{particles},
                                            Parameters{.softening = 0.05, .time_step = 1}, list_devices(),
                                            WorkerPlan{{0, 0}});
      },
      {.steps = 5, .time = {}}, false, [] {});
  ASSERT_TRUE(eventually([&] { return run.status().paused; }));
  set_fault("commit 1 1 -5");
  run.set_paused(false);
  ASSERT_TRUE(eventually([&] { return !run.status().overflow.empty(); }));
  EXPECT_EQ(set_fault(""), 1);
  EXPECT_TRUE(run.status().paused);
  EXPECT_EQ(run.status().workers.size(), 1);
  run.reset();
  EXPECT_TRUE(eventually([&] { return run.status().overflow.empty(); }));
  EXPECT_EQ(dynamic_cast<Simulation&>(*run.finish()).particles(), particles);
}

}  // namespace
}  // namespace polyglow
