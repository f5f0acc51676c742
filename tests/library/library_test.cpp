// The library, as a caller sees it.
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <dlfcn.h>
#include <gmock/gmock.h>

#include <cfenv>
#include <cmath>
#include <polyglow/polyglow.hpp>
#include <thread>

#include "tests/support/process.hpp"

namespace polyglow {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr View small_view{.width = 96, .height = 64};
constexpr const char* drag_tables =
    "[force]\ncode = '''\nreal3 acceleration(real3 x, real3 v, real t, Parameters p) {\n  return -p.drag * "
    "v; // \"\n}'''\n"
    "parameters.drag = ";

Simulation cluster(std::uint64_t seed, Settings settings = {}) {
  settings.count = 400;
  settings.seed = seed;
  return Simulation::open("plummer", settings);
}

auto all_of(Simulation& simulation) {
  return std::tuple{simulation.particles(), simulation.totals(), simulation.forces(),
                    simulation.render(small_view)};
}

TEST(Library, MakesASimulationFromArraysAndGivesItsForces) {
  ASSERT_FALSE(list_devices().empty());
  const std::array masses{3.0, 1.0};
  const std::array positions{0.0, 0.0, 0.0, 2.0, 0.0, 0.0};
  Simulation pair(masses, positions, {}, {.gravitational_constant = 2});
  const std::vector<Force> forces = pair.forces();
  EXPECT_NEAR(forces[1].acceleration[0], -1.5, 1e-6);
  EXPECT_NEAR(forces[0].potential, -1, 1e-6);
  EXPECT_TRUE(pair.run_until(0.1));
  EXPECT_EQ(pair.time(), 0.1);
  EXPECT_NEAR(pair.particles()[1].position[0], 2 - 0.75 * 0.01, 1e-4);
  EXPECT_NEAR(pair.totals().energy(), -3, 1e-4);

  const std::stop_source stop;
  stop.request_stop();
  EXPECT_FALSE(pair.step(5, stop.get_token()));
  EXPECT_FALSE(pair.run_until(1, stop.get_token()));
  EXPECT_EQ(pair.time(), 0.1);
}

TEST(Library, GivesTheBitsAndThePictureOfTheProgram) {
  const Scratch scratch;
  const std::string checkpoint = POLYGLOW_FIXTURES "/checkpoint-v1.hdf5";
  ASSERT_EQ(run_polyglow({"run", checkpoint, "--steps", "3", "--output", scratch / "end.csv", "--frame",
                          scratch / "program.png", "--size", "96x64"})
                .status,
            0);
  Simulation simulation = Simulation::open(checkpoint, {.devices = {0}});
  simulation.step(3);
  EXPECT_EQ(simulation.steps(), 8);
  EXPECT_TRUE(simulation.particles() == Simulation::open(scratch / "end.csv").particles());
  write_png(scratch / "library.png", simulation.render(small_view));
  EXPECT_TRUE(contents(scratch / "library.png") == contents(scratch / "program.png"));
}

TEST(Library, RunsTheCodeOfAFileOnlyIfItIsTrusted) {
  const Scratch scratch;
  setenv("XDG_CONFIG_HOME", (scratch / "config").c_str(), 1);
  const std::string scene = scratch.write(
      "scene.toml", std::string(drag_tables) + "1\n[[component]]\nmodel = 'point'\nvelocity = [1, 0, 0]");
  EXPECT_THAT([&] { Simulation::open(scene); }, ThrowsMessage<InputError>(HasSubstr("set trust")));
  Simulation trusted = Simulation::open(scene, {.time_step = 0.01, .trust = true});
  trusted.run_until(1);
  EXPECT_NEAR(trusted.particles()[0].velocity[0], std::exp(-1), 1e-4);
}

TEST(Library, SimulatesACosmologicalSnapshotOnlyIfItIsIsolated) {
  const std::string box = POLYGLOW_FIXTURES "/files/gadget4_max_physical.hdf5";
  EXPECT_THAT([&] { Simulation::open(box); }, ThrowsMessage<InputError>(HasSubstr("set isolated")));
  EXPECT_NEAR(Simulation::open(box, {.isolated = true}).particles()[0].mass, 1.305 / 0.7, 1e-12);
}

TEST(Library, TakesABoxAndACosmology) {
  Simulation pair(std::vector{1.0, 0.0}, std::vector{0.0, 0.0, 0.0, 1.25, 0.0, 0.0}, std::vector<double>(6),
                  {.softening = 0, .box = 1});
  EXPECT_NEAR(pair.forces()[1].acceleration[0], -14.75354042, 1e-3);
  EXPECT_EQ(Simulation::open("cosmic-web", {.count = 216, .cosmology = {.redshift = 3}}).time(), 0.25);
  EXPECT_THROW(Simulation::open("cosmic-web", {.cosmology = {.h = 0}}), InputError);
}

TEST(Library, NewParticlesGiveTheBitsOfANewSimulation) {
  for (const Solver solver : {Solver::direct, Solver::tree}) {
    Simulation reused = cluster(1, {.devices = {0, 0}, .solver = solver});
    reused.render(small_view);
    reused.step(3);
    // These particles differ in number, extent and position, and include tracers.
    std::vector<Particle> other = cluster(2).particles();
    other.resize(250);
    for (Particle& particle : other) {
      particle.position[0] = 8 * particle.position[0] + 1000;
      if (particle.id % 5 == 0) particle.mass = 0;
    }
    reused.set_particles(other);
    EXPECT_TRUE(reused.particles() == other);
    Simulation fresh(other, reused.settings());
    reused.step(4);
    fresh.step(4);
    EXPECT_EQ(reused.steps(), 4);
    EXPECT_TRUE(reused.particles() == fresh.particles());
    EXPECT_TRUE(reused.forces() == fresh.forces());
  }
}

TEST(Library, ChangesItsPhysicsAndKeepsTheOldOnAnError) {
  const std::vector<Particle> ball{{.mass = 1, .velocity = {1, 0, 0}}};
  Simulation simulation(ball, {.time_step = 0.001, .physics = std::string(drag_tables) + "1"});
  simulation.run_until(1);
  simulation.set_physics(std::string(drag_tables) + "2");
  EXPECT_THAT([&] { simulation.set_physics("[force]\ncode = '''\n\nnonsense'''"); },
              ThrowsMessage<InputError>(HasSubstr("force.cl:2:")));
  simulation.run_until(2);
  EXPECT_NEAR(simulation.particles()[0].velocity[0], std::exp(-3), 1e-5);

  Simulation copy(ball, simulation.settings());
  copy.run_until(1);
  EXPECT_NEAR(copy.particles()[0].velocity[0], std::exp(-2), 1e-5);
}

TEST(Library, ChoosesAgainWhatWasAutomatic) {
  const Settings smooth{.softening = 0.15};
  const double shared_step = cluster(1, smooth).settings().time_step.value();
  Settings blocks = smooth;
  blocks.block_steps = true;
  Simulation simulation = cluster(1, blocks);
  EXPECT_GT(simulation.settings().time_step, 8 * shared_step);
  simulation.set_physics("[solver]\nblock_steps = false");
  EXPECT_NEAR(simulation.settings().time_step.value(), shared_step, 0.05 * shared_step);
  EXPECT_THAT(simulation.choices(), testing::Contains(HasSubstr("step ")));

  // The step is kept for similar particles, but not for a system that moves ten times as fast.
  const std::optional<double> step = simulation.settings().time_step;
  std::vector<Particle> other = cluster(2).particles();
  simulation.set_particles(other);
  EXPECT_EQ(simulation.settings().time_step, step);
  for (Particle& particle : other) particle.mass *= 100;
  simulation.set_particles(other);
  EXPECT_LT(simulation.settings().time_step, shared_step / 5);
}

TEST(Library, ReportsErrorsBeyondOnePercent) {
  const std::vector<Particle> head_on{{.mass = 1}, {.mass = 1, .position = {1, 0, 0}}};
  Simulation automatic(head_on);
  EXPECT_THROW(automatic.run_until(2), AccuracyError);
  EXPECT_LT(automatic.time(), 0.785);
  Simulation stepped(head_on, {.time_step = 0.01});
  stepped.run_until(2);
  EXPECT_THAT(stepped.notes(), testing::Contains(HasSubstr("smaller time_step")));
}

TEST(Library, KeepsItsExternalForcesThroughAnOuterLoop) {
  const std::vector<Particle> ball{{.mass = 1, .velocity = {1, 0, 0}}};
  Simulation simulation(ball, {.time_step = 0.001,
                               .physics = std::string(drag_tables) + "1\n[[field]]\nmodel = 'uniform'\n"
                                                                     "acceleration = [0, 0, -1]"});
  for (const double drag : {1.0, 3.0, 0.5}) {
    simulation.set_particles(ball);
    simulation.set_parameter("drag", drag);
    simulation.run_until(1);
    EXPECT_NEAR(simulation.particles()[0].velocity[2], std::expm1(-drag) / drag, 1e-5);
  }
  EXPECT_THAT([&] { simulation.set_parameter("lift", 1); }, ThrowsMessage<InputError>(HasSubstr("'lift'")));
  const Vector velocity = simulation.particles()[0].velocity;
  simulation.clear_surroundings();
  simulation.step(10);
  EXPECT_NEAR(simulation.particles()[0].velocity[2], velocity[2], 1e-7);
}

TEST(Library, ItsSettingsMakeItAgainAndCanBeChanged) {
  const Simulation first = cluster(7);
  EXPECT_TRUE(Simulation::open("plummer", first.settings()).particles() == first.particles());

  const std::vector<Particle> pair{{.mass = 1, .softening = 3},
                                   {.mass = 1, .position = {4, 0, 0}, .softening = 3}};
  Simulation soft(pair);
  Settings settings = soft.settings();
  EXPECT_NEAR(Simulation(pair, settings).totals().potential, -0.2, 1e-6);
  settings.softening = 0;
  EXPECT_NEAR(Simulation(pair, settings).totals().potential, -0.25, 1e-6);

  soft.set_physics("[solver]\ntype_softenings.star = 7.5");
  soft.set_physics("[solver]\ntype_softenings.halo = 1");
  EXPECT_NEAR(soft.totals().potential, -1 / 8.5, 1e-6);
}

TEST(Library, ThrowsTypedErrorsAndPrintsNothing) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  Simulation simulation = cluster(1);
  const std::vector<Particle> start = simulation.particles();
  const std::array one{1.0};
  for (const auto& [action, words] : std::vector<std::pair<std::function<void()>, std::string>>{
           {[] { Simulation::open("absent.csv"); }, "absent.csv"},
           {[] { Simulation::open("absent --dt.csv"); }, "absent --dt.csv"},
           {[] { cluster(1, {.devices = {99}}); }, "list_devices() lists"},
           {[] { cluster(1, {.time_step = -1}); }, "time_step must be above 0"},
           {[] { cluster(1, {.solver = Solver::tree, .precision = Precision::fp64}); }, "Solver::direct"},
           {[] { cluster(1, {.physics = "[[field]]\nmodel = 'nfw'"}); }, "line 1: mass is missing"},
           {[&] { Simulation(one, one, {}); }, "need 3 numbers"},
           {[&] { simulation.set_particles(std::vector<Particle>{{.mass = NAN}}); }, "particle 1"},
           {[&] { simulation.run_until(NAN); }, "finite"},
           {[&] { simulation.render({.width = 0}); }, "pixels a side"},
           {[&] {
              Simulation(start).render({.up = Vector{1, 0, 0}});
            },
            "up needs from"},
           {[&] { simulation.render({.from = Vector{}}); }, "directions"},
           {[] {
              write_png("picture.png", {2, 2});
            },
            "three bytes"}}) {
    EXPECT_THAT(action, ThrowsMessage<InputError>(HasSubstr(words)));
  }
  EXPECT_TRUE(simulation.particles() == start);
  all_of(simulation);
  EXPECT_THAT([] { cluster(1, {.time_step = 1e30}).step(3); },
              ThrowsMessage<NotFiniteError>(HasSubstr("smaller time_step")));

  const auto set_fault = reinterpret_cast<int (*)(const char*)>(
      dlsym(dlopen(built("libfault_layer.so").c_str(), RTLD_NOW), "set_fault"));
  set_fault("commit 0 1 -5");
  EXPECT_THAT([] { cluster(1).step(3); }, ThrowsMessage<DeviceError>(HasSubstr("CL_OUT_OF_RESOURCES")));
  set_fault("");
  EXPECT_EQ(testing::internal::GetCapturedStderr() + testing::internal::GetCapturedStdout(), "");
}

TEST(Library, DoesNotBlameADeviceForAFullDisk) {
  try {
    write_png("/dev/full", {1, 1, {0, 0, 0}});
    ADD_FAILURE() << "nothing was thrown";
  } catch (const Error& error) {
    EXPECT_EQ(dynamic_cast<const DeviceError*>(&error), nullptr) << error.what();
  }
}

TEST(Library, ReadsHdf5OnSeveralThreadsWhileOthersRun) {
  const auto read = [] {
    Simulation simulation = Simulation::open(POLYGLOW_FIXTURES "/checkpoint-v1.hdf5");
    simulation.step(4);
    return simulation.particles();
  };
  std::array<std::vector<Particle>, 4> together;
  std::vector<std::jthread> threads;
  threads.reserve(together.size());
  for (std::vector<Particle>& particles : together)
    threads.emplace_back([&] {
      for (int turn = 0; turn < 2; ++turn) particles = read();
    });
  threads.clear();
  EXPECT_THAT(together, testing::Each(read()));
}

TEST(Library, GivesEachOfSeveralThreadsTheBitsThatItGetsAlone) {
  const std::vector<Particle> saved = Simulation::open(POLYGLOW_FIXTURES "/checkpoint-v1.hdf5").particles();
  const auto run = [&](std::size_t number) {
    Simulation simulation = cluster(number, {.devices = std::vector<std::size_t>(1 + number % 2),
                                             .shares = std::vector(1 + number % 2, 1.0),
                                             .solver = number < 2 ? Solver::direct : Solver::tree});
    simulation.step(4);
    simulation.set_particles(saved);
    simulation.step(4);
    return all_of(simulation);
  };
  std::array<decltype(run(0)), 4> together;
  std::vector<std::jthread> threads;
  threads.reserve(together.size());
  for (std::size_t number = 0; number < together.size(); ++number)
    threads.emplace_back([&, number] {
      // The caller's rounding mode must not affect the simulation.
      std::fesetround(FE_UPWARD);
      together.at(number) = run(number);
    });
  threads.clear();
  for (std::size_t number = 0; number < together.size(); ++number)
    EXPECT_TRUE(together.at(number) == run(number)) << number;
}

TEST(Library, ASimulationGoesFromThreadToThread) {
  Simulation alone = cluster(1);
  alone.step(6);
  std::optional<Simulation> passed;
  std::jthread([&] { passed = cluster(1); }).join();
  for (int hand = 0; hand < 3; ++hand) {
    std::jthread([&] {
      Simulation own = std::move(*passed);
      own.step(2);
      own.render(small_view);
      passed = std::move(own);
    }).join();
  }
  EXPECT_TRUE(all_of(*passed) == all_of(alone));
  std::jthread([&] { passed.reset(); }).join();
}

TEST(Library, LeavesTheCallersGlContextAsItWas) {
  // This is the same display that the library draws on.
  EGLDeviceEXT device = nullptr;
  EGLint count = 0;
  reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"))(1, &device, &count);
  EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
  ASSERT_TRUE(eglInitialize(display, nullptr, nullptr) && eglBindAPI(EGL_OPENGL_API));
  EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, nullptr);
  ASSERT_TRUE(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
  glBindTexture(GL_TEXTURE_2D, 7);

  const Image image = cluster(1).render(small_view);
  EXPECT_GT(std::ranges::max(image.pixels), 100);
  EXPECT_EQ(eglGetCurrentContext(), context);
  GLint texture = 0;
  glGetIntegerv(GL_TEXTURE_BINDING_2D, &texture);
  EXPECT_EQ(texture, 7);
  EXPECT_EQ(glGetError(), GL_NO_ERROR);
  EXPECT_TRUE(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT) &&
              eglDestroyContext(display, context));
}

TEST(Library, WorksFromAPlugIn) {
  const Exit exit = Process({built("plugin_host"), built("liblibrary_plugin.so")}).wait();
  EXPECT_EQ(exit.status, 0);
  EXPECT_EQ(exit.out + exit.err, "");
}

}  // namespace
}  // namespace polyglow
