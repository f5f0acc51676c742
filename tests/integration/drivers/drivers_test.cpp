// Tests the program with a driver that shares buffers with OpenGL, with two vendors' drivers, and under
// Oclgrind.
#include <gmock/gmock.h>

#include "app/io/formats/snapshot_file.hpp"
#include "app/io/formats/snapshot_output.hpp"
#include "tests/support/json.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/systems.hpp"

namespace polyglow {
namespace {

using testing::HasSubstr;

/// Returns the index of a platform's first device.
std::string device_of(const std::string& platform, const Environment& environment = {}) {
  for (const Json& device : polyglow_json({"devices"}, environment)) {
    if (device["platform"] == platform) return device["index"].dump();
  }
  throw std::runtime_error("no device of " + platform + "; scripts/test installs one");
}

std::string pocl(const Environment& environment = {}) {
  return device_of("Portable Computing Language", environment);
}

Arguments small_run(const std::string& devices) {
  return {"run", "collision", "--count", "2000", "--steps", "3", "--size", "320x200", "--devices", devices};
}

/// The parameter is the compositor's API.
class Routes : public testing::TestWithParam<std::string> {
 protected:
  /// Runs two workers, checks that their picture is that of the staged path, and returns the second worker's
  /// report.
  Json worker(const Environment& environment) {
    const Arguments command = small_run(pocl() + "," + pocl()) + Arguments{"--gl", GetParam(), "--frame"};
    polyglow_json(command + Arguments{scratch / "staged.png", "--interop", "staged"}, server.with());
    const Json run = polyglow_json(command + Arguments{scratch / "auto.png"}, server.with(environment));
    const Image picture = read_png(scratch / "auto.png");
    EXPECT_GT(part_above(picture, 60), 0.02);
    EXPECT_EQ(largest_difference(picture, read_png(scratch / "staged.png")), 0);
    return run["workers"][1];
  }

  static void expect_route(const Json& worker, const char* buffer, const char* layer, const char* reason) {
    EXPECT_EQ(worker["interop"], buffer);
    EXPECT_EQ(worker["layer_path"], layer);
    EXPECT_THAT(worker["fallback_reason"].get<std::string>(), testing::MatchesRegex(reason));
    EXPECT_NE(worker["gl_renderer"], "none");
  }

  Scratch scratch;
  XServer server;
};

INSTANTIATE_TEST_SUITE_P(Api, Routes, testing::Values("glx", "egl"),
                         [](const auto& api) { return api.param; });

TEST_P(Routes, ShareInTheCompositorsGroup) {
  expect_route(worker(sharing_layer()), "shared", "texture", "^$");
}

TEST_P(Routes, ShareOnTheWorkersOwnGpu) {
  expect_route(worker(sharing_layer("second")), "shared", "readback", ".*SHAREGROUP_REFERENCE.*");
}

TEST_P(Routes, FallBackWithoutTheExtension) {
  expect_route(worker({}), "mapped", "texture", ".*lacks cl_khr_gl_sharing");
}

TEST_P(Routes, FallBackIfTheDriverNamesNoDevice) {
  expect_route(worker(sharing_layer("nobody")), "mapped", "texture", ".*on another device");
}

TEST_P(Routes, FallBackIfSharingDoesNothing) {
  expect_route(worker(sharing_layer("broken")), "mapped", "texture", ".*did not survive.*");
}

TEST(Sharing, AForcedPathThatCannotWorkIsAnError) {
  const Exit exit = run_polyglow(small_run(pocl()) + Arguments{"--interop", "shared"});
  EXPECT_EQ(exit.status, 1);
  EXPECT_THAT(exit.err, HasSubstr("--interop shared cannot work (the driver lacks cl_khr_gl_sharing)"));
}

TEST(Sharing, TheLayerCatchesEachBrokenRule) {
  EXPECT_EQ(Process({built("rule_breaker")}, sharing_layer()).wait().status, 0);
  for (const auto& [rule, words] : Environment{{"acquire", "without acquiring it"},
                                               {"thread", "the wrong thread"},
                                               {"gl-buffer-first", "deleted before its CL buffer"},
                                               {"gl-context-first", "without its GL context current"},
                                               {"cl-context-first", "released before its shared buffers"}}) {
    const Exit exit = Process({built("rule_breaker"), rule}, sharing_layer()).wait();
    EXPECT_EQ(exit.status, 97) << rule;
    EXPECT_THAT(exit.err, HasSubstr(words));
  }
}

TEST(Vendors, TwoPlatformsWorkInOneRun) {
  const Environment both{{"RUSTICL_ENABLE", "llvmpipe"}};
  const std::string mixed = pocl(both) + "," + device_of("rusticl", both);
  const Scratch scratch;
  const auto run = [&](const std::string& devices, const std::string& name, const Arguments& more) {
    return polyglow_json(small_run(devices) + more +
                             Arguments{"--output", scratch / name, "--frame", scratch / (name + ".png")},
                         both);
  };
  const Json one = run(pocl(both), "one", {});
  const Json two = run(mixed, "two", {"--shares", "1,1"});
  EXPECT_EQ(two["workers"][1]["count"], 1000);
  EXPECT_NEAR(two["energy_final"].get<double>() / one["energy_final"].get<double>(), 1, 1e-6);
  const Particles expected = read_snapshot(scratch / "one").snapshot.particles;
  const Particles particles = read_snapshot(scratch / "two").snapshot.particles;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis)
      EXPECT_NEAR(particles[i].velocity[axis], expected[i].velocity[axis], 1e-5);
  }
  EXPECT_LE(largest_difference(read_png(scratch / "one.png"), read_png(scratch / "two.png")), 2);
}

TEST(Vendors, AgreeOnMixedSplinesInExtendedPrecision) {
  const Environment both{{"RUSTICL_ENABLE", "llvmpipe"}};
  const Scratch scratch;
  Particles clusters = two_clusters(600, 1e6);
  for (std::size_t i = 0; i < clusters.size(); i += 3) clusters[i].component.type = ParticleType::star;
  SnapshotOutput(scratch / "far.csv", {}).write({clusters});
  const auto energy = [&](const std::string& device, const std::string& form) {
    const Json run =
        polyglow_json({"run", scratch / "far.csv", "--softening", "0.2,star=0.05", "--softening-kernel",
                       "spline", "--steps", "2", "--devices", device, "--kernels", form},
                      both);
    EXPECT_EQ(run["extended_precision"], true);
    return run["energy_final"].get<double>();
  };
  const double expected = energy(pocl(both), "cpu");
  for (const char* form : {"gpu", "cpu"})
    EXPECT_NEAR(energy(device_of("rusticl", both), form) / expected, 1, 1e-6) << form;
}

TEST(Vendors, TwoPlatformsShareOneTree) {
  const Environment both{{"RUSTICL_ENABLE", "llvmpipe"}};
  const Arguments command = small_run(pocl(both) + "," + device_of("rusticl", both)) +
                            Arguments{"--shares", "1,1", "--solver", "tree", "--accuracy", "1e-2"};
  const Json run = polyglow_json(command, both);
  EXPECT_LT(run["force_error"], 1e-2);
  EXPECT_NEAR(run["energy_final"].get<double>() / run["energy_initial"].get<double>(), 1, 2e-3);
}

/// Runs a command under Oclgrind, expects no error to be logged, and returns the standard output.
std::string checked_output(const Arguments& command, const std::string& build_options = "-w") {
  const Scratch scratch;
  // Oclgrind serves one thread at a time, and its LLVM clashes with llvmpipe's.
  const Environment without_llvm{
      {"GALLIUM_DRIVER", "softpipe"}, {"DRAW_USE_LLVM", "0"}, {"XDG_CACHE_HOME", scratch / "cache"}};
  const Arguments checker{"oclgrind",    "--data-races", "--build-options",
                          build_options, "--log",        scratch / "log"};
  const Exit exit = Process(checker + command, without_llvm).wait();
  EXPECT_EQ(exit.status, 0) << exit.err;
  EXPECT_TRUE(std::filesystem::exists(scratch / "log"));
  EXPECT_EQ(contents(scratch / "log").substr(0, 2000), "");
  return exit.out;
}

/// Optimising or inlining some kernels would use intrinsics that Oclgrind lacks.
constexpr const char* unoptimised = "-cl-opt-disable -DINLINE=static";

double checked_energy(const Arguments& command, const std::string& build_options = "-w") {
  return Json::parse(
      checked_output(Arguments{built("polyglow")} + command + Arguments{"--devices", "0", "--json"},
                     build_options))["energy_final"];
}

void check_tree_step(const Arguments& command) {
  const double alone = std::stod(Process(command + Arguments{"1"}).wait().out);
  const std::string checked = checked_output(command + Arguments{"12", "1"}, unoptimised);
  EXPECT_NEAR(std::stod(checked) / alone, 1, 1e-4);
}

TEST(Oclgrind, FindsNoRaceOrBadAccessInTheTree) {
  // One worker's sort has two tiles to merge, and the other has few particles.
  check_tree_step({built("tree_step"), "plain", "1000", "essential"});
}

TEST(Oclgrind, FindsNoRaceOrBadAccessWithMixedSplinesInExtendedPrecision) {
  check_tree_step({built("tree_step"), "mixed", "250", "essential"});
}

TEST(Oclgrind, FindsNoRaceOrBadAccessWithAReplica) {
  check_tree_step({built("tree_step"), "mixed", "100", "replica"});
}

TEST(Oclgrind, FindsNoRaceOrBadAccessInDirectSummationOfFarClusters) {
  const Scratch scratch;
  SnapshotOutput(scratch / "far.csv", {}).write({two_clusters(400, 1e6)});
  const Arguments command{"run", scratch / "far.csv", "--softening", "0.05", "--steps",
                          "0",   "--kernels",         "gpu"};
  EXPECT_NEAR(checked_energy(command, unoptimised) / polyglow_json(command)["energy_final"].get<double>(), 1,
              1e-6);
}

TEST(Oclgrind, FindsNoRaceOrBadAccessInSubstepsOfTheDevice) {
  const Arguments command{"run",         "plummer", "--count",     "37",   "--integrator", "hermite",
                          "--precision", "single",  "--softening", "0.01", "--dt",         "0.01",
                          "--steps",     "1",       "--kernels",   "gpu"};
  EXPECT_NEAR(checked_energy(command, unoptimised) / polyglow_json(command)["energy_final"].get<double>(), 1,
              1e-6);
}

TEST(Oclgrind, FindsNoRaceOrBadAccessInAnalysisOrASampledField) {
  const std::string input = POLYGLOW_FIXTURES "/checkpoint-v6.hdf5";
  const Arguments command{"analyse", input, "--bins", "3", "--kernels", "gpu", "--devices", "0", "--json"};
  const Json checked = Json::parse(checked_output(Arguments{built("polyglow")} + command, unoptimised));
  const Json expected = polyglow_json(command)["components"][0];
  EXPECT_EQ(checked["components"][0]["profile"]["count"], expected["profile"]["count"]);
  EXPECT_NEAR(checked["components"][0]["energy"].get<double>(), expected["energy"].get<double>(), 1e-6);
}

TEST(Oclgrind, FindsNoRaceOrBadAccessInDirectSummationOrDrawing) {
  const Scratch scratch;
  const Arguments command{"run", "collision", "--count", "531",     "--steps",
                          "1",   "--size",    "41x23",   "--frame", scratch / "end.png"};
  const double energy = polyglow_json(command)["energy_final"];
  for (const char* form : {"gpu", "cpu"})
    EXPECT_NEAR(checked_energy(command + Arguments{"--kernels", form}) / energy, 1, 1e-6);
}

}  // namespace
}  // namespace polyglow
