// Tests the program on machines with unusual drivers, GPUs or locales.
#include <gmock/gmock.h>

#include <clocale>

#include "app/engine/simulation.hpp"
#include "app/io/formats/snapshot_file.hpp"
#include "app/io/formats/table/csv.hpp"
#include "app/io/scene/scene_file.hpp"
#include "tests/support/json.hpp"

namespace polyglow {
namespace {

Arguments tiny_run() {
  return {"run", "plummer", "--count", "300", "--steps", "3", "--kernels", "cpu"};
}

TEST(Machine, ADriverRegisteredTwiceCountsOnce) {
  const Scratch scratch;
  const Environment twice = with_drivers(scratch, {"pocl", "pocl"});
  EXPECT_EQ(polyglow_json({"devices"}, twice).size(), 1);
  EXPECT_EQ(polyglow_json(tiny_run() + Arguments{"--devices", "all"}, twice)["workers"].size(), 1);
}

TEST(Machine, TwinsAreBothUsedButOneGpuOfTwoDriversOnce) {
  const Json twins = polyglow_json(tiny_run(), twin_gpus());
  ASSERT_EQ(twins["workers"].size(), 2);
  EXPECT_EQ(twins["workers"][1]["device"], 1);
  EXPECT_EQ(twins["energy_final"],
            polyglow_json(tiny_run() + Arguments{"--devices", "1"}, twin_gpus())["energy_final"]);

  const Scratch scratch;
  Environment same = with_drivers(scratch, {"pocl", "rusticl"});
  same.insert({{"RUSTICL_ENABLE", "llvmpipe"},
               {"OPENCL_LAYERS", built("libdisguise_layer.so")},
               {"DISGUISE_LAYER", "twins"}});
  EXPECT_EQ(polyglow_json({"devices"}, same).size(), 2);
  EXPECT_EQ(polyglow_json(tiny_run(), same)["workers"].size(), 1);
}

TEST(Machine, EmptyAndBrokenPlatformsHideNoOther) {
  const Scratch scratch;
  const Environment only_empty = with_drivers(scratch, {"mesa", "rusticl"});
  const Exit exit = run_polyglow(tiny_run(), only_empty);
  EXPECT_EQ(exit.status, 1);
  EXPECT_THAT(exit.err, testing::HasSubstr("no OpenCL driver offers a device"));
  EXPECT_EQ(polyglow_json(tiny_run(), with_drivers(scratch, {"mesa", "rusticl", "pocl"}))["steps"], 3);

  Environment both = with_drivers(scratch, {"pocl", "rusticl"});
  both["RUSTICL_ENABLE"] = "llvmpipe";
  EXPECT_EQ(polyglow_json({"devices"}, fault_layer("clGetDeviceIDs 0 1 -9999", both)).size(), 1);
}

/// The parameter is a driver that tells its GPUs apart by their UUIDs, or by their addresses.
class EachGpu : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Of, EachGpu, testing::Values("twins", "rocm"),
                         [](const auto& driver) { return driver.param; });

TEST_P(EachGpu, GetsItsOwnEglDeviceInAnyOrder) {
  const Scratch scratch;
  const XServer server;
  Environment environment = preloading("egl_shuffler", server.with(disguised(GetParam(), 2)));
  environment["OPENCL_LAYERS"] += ":" + built("libsharing_layer.so");
  environment["SHARING_LAYER"] = "second";
  if (GetParam() == "rocm") environment["EGL_SHUFFLER_BY"] = "address";
  const Json devices = polyglow_json({"devices"}, environment);
  for (const auto& [order, device] : {std::pair{"321", 0U}, {"321", 1U}, {"213", 0U}, {"132", 1U}}) {
    environment["EGL_SHUFFLER"] = order;
    const Exit exit = run_polyglow(tiny_run() + Arguments{"--devices", std::to_string(device), "--frame",
                                                          scratch / "end.png", "--size", "32x32"},
                                   environment);
    EXPECT_EQ(exit.status, 0) << exit.err;
    EXPECT_THAT(exit.err,
                testing::EndsWith("would matter\nopened EGL device " +
                                  std::to_string(devices[device]["memory_bytes"].get<int>() % 16) + "\n"))
        << order;
  }
}

TEST(Machine, ADecimalCommaChangesNothing) {
  const Scratch scratch;
  ASSERT_EQ(Process({"localedef", "-i", "de_DE", "-f", "ISO-8859-1", scratch / "de_DE"}).wait().status, 0);
  const Arguments command = tiny_run() + Arguments{"--dt", "0.015", "--output", "/dev/stdout"};
  const std::string expected = run_polyglow(command).out;
  const std::string table = expected.substr(0, expected.find("3 steps"));
  EXPECT_THAT(run_polyglow(command, {{"LOCPATH", scratch / "."}, {"LC_ALL", "de_DE"}}).out,
              testing::StartsWith(table));

  // A toolkit or a driver may set the locale for the whole process. The tree's kernels have numbers written
  // into them.
  const auto simulate = [&] {
    Simulation simulation(make_scene("collision", 800, 1).value(),
                          {.softening = 0.05, .time_step = 0.015, .solver = SolverKind::tree}, list_devices(),
                          {{0}});
    simulation.advance(1);
    write_csv(scratch / "end.csv", {simulation.particles()});
    return std::pair(contents(scratch / "end.csv"), read_snapshot(scratch / "end.csv").snapshot.particles);
  };
  const auto plain = simulate();
  setenv("LOCPATH", (scratch / ".").c_str(), 1);
  const std::locale old = std::locale::global(std::locale("de_DE"));
  EXPECT_STREQ(std::localeconv()->decimal_point, ",");
  EXPECT_TRUE(simulate() == plain);
  std::locale::global(old);
  unsetenv("LOCPATH");
}

}  // namespace
}  // namespace polyglow
