// Tests the program with other vendors' drivers, which OpenCL layers imitate.
#include <gmock/gmock.h>

#include "tests/support/driven_window.hpp"
#include "tests/support/messages.hpp"

namespace polyglow {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class OtherDrivers : public testing::Test {
 protected:
  static Arguments brief_run() {
    return {"run", "plummer", "--count", "300", "--steps", "2", "--kernels", "cpu"};
  }

  /// Returns an environment with PoCL's devices and Rusticl's single device, which imitates `driver`.
  [[nodiscard]] Environment with_rusticl(const std::string& driver, int devices = 1) const {
    Environment environment = with_drivers(scratch, {"pocl", "rusticl"});
    environment.merge(disguised(driver, devices));
    environment["RUSTICL_ENABLE"] = "llvmpipe";
    return environment;
  }

  /// Returns the property `key` of each device that a run uses, given the options in `more`.
  static std::vector<std::string> used(const char* key, const Environment& environment,
                                       const Arguments& more = {}) {
    const Json devices = polyglow_json({"devices"}, environment);
    const Json run = polyglow_json(brief_run() + more, environment);
    std::vector<std::string> values;
    for (const Json& worker : run["workers"])
      values.push_back(devices[worker["device"].get<std::size_t>()][key]);
    return values;
  }

  Scratch scratch;
};

TEST_F(OtherDrivers, AnOpenCl11GpuIsLeftOutAndSaidToBe) {
  const Environment clover = with_rusticl("clover");
  EXPECT_THAT(used("type", clover), ElementsAre("cpu"));
  EXPECT_THAT(used("type", clover, {"--devices", "all"}), ElementsAre("cpu"));
  const std::string reason = "its driver, Clover, has OpenCL 1.1, and Polyglow needs 1.2";
  EXPECT_THAT(run_polyglow({"devices"}, clover).out, HasSubstr(reason));
  EXPECT_THAT(run_polyglow({"doctor"}, clover).out, HasSubstr(reason));
  expect_one_message(run_polyglow(brief_run() + Arguments{"--devices", "0"}, clover), 1, reason);
  EXPECT_THAT(run_polyglow(brief_run(), with_drivers(scratch, {})).err,
              testing::Not(HasSubstr("mesa-opencl-icd")));
}

TEST_F(OtherDrivers, ADefaultGpuThatCannotCompileGivesWayButAChosenOneIsAnError) {
  const Environment broken = with_rusticl("no-compiler");
  EXPECT_THAT(used("type", broken), ElementsAre("cpu"));
  EXPECT_THAT(run_polyglow(brief_run(), broken).err, HasSubstr("warning: device 0"));
  EXPECT_EQ(run_polyglow(brief_run() + Arguments{"--devices", "0"}, broken).status, 1);
}

TEST_F(OtherDrivers, EachOfAmdsCardsIsUsedOnceThroughItsMakersDriver) {
  const Environment both = with_rusticl("rocm", 2);
  EXPECT_EQ(polyglow_json({"devices"}, both).size(), 3);
  EXPECT_THAT(used("pci_address", both), testing::UnorderedElementsAre("0000:01:00.0", "0000:02:00.0"));
  EXPECT_THAT(used("name", both), ElementsAre("gfx1030", "gfx1030"));
}

TEST_F(OtherDrivers, BothTilesOfACardAreUsed) {
  EXPECT_THAT(used("pci_address", disguised("tiles", 2)), ElementsAre("0000:01:00.0", "0000:01:00.0"));
}

TEST_F(OtherDrivers, OpenClOn12IsUsedOnlyForAGpuWithNoDriverOfItsOwn) {
  EXPECT_THAT(used("platform", with_rusticl("on12", 2)),
              ElementsAre("Portable Computing Language", "Portable Computing Language"));
  const Environment alone = with_rusticl("on12");
  with_drivers(scratch, {"rusticl"});
  EXPECT_THAT(used("platform", alone), ElementsAre("OpenCLOn12"));
}

/// Gives the program a new cache folder, so that it finds no stored results of sharing trials. Compiled
/// kernels still come from the usual cache.
Environment with_no_cached_trials(const Scratch& scratch, Environment environment) {
  std::filesystem::create_directories(scratch / "cache/polyglow");
  for (const std::string folder : {"pocl", "polyglow/kernels"}) {
    std::filesystem::create_directories(built("test-cache/" + folder));
    std::filesystem::create_directory_symlink(built("test-cache/" + folder), scratch / ("cache/" + folder));
  }
  environment["XDG_CACHE_HOME"] = scratch / "cache";
  return environment;
}

TEST_F(OtherDrivers, ACrashInSharingIsSurvivedAndRememberedForThatDevice) {
  Environment intel = with_no_cached_trials(scratch, sharing_layer("intel"));
  const auto route = [&](const Environment& environment) {
    return polyglow_json(
        brief_run() + Arguments{"--frame", scratch / "end.png", "--size", "32x32", "--devices", "0"},
        environment)["workers"][0];
  };
  const Json first = route(intel);
  EXPECT_NE(first["interop"], "shared");
  EXPECT_THAT(first["fallback_reason"].get<std::string>(),
              testing::ContainsRegex("in a trial, .* in clCreateFromGLBuffer"));
  // Another trial would now succeed.
  intel["SHARING_LAYER"] = "";
  EXPECT_EQ(route(intel)["fallback_reason"], first["fallback_reason"]);
  intel["POCL_DEVICES"] = "basic";
  EXPECT_EQ(route(intel)["interop"], "shared");
}

TEST_F(OtherDrivers, AHangInSharingIsSurvived) {
  const Environment hanging =
      with_no_cached_trials(scratch, fault_layer("clCreateFromGLBuffer 0 1 hang", sharing_layer()));
  const Json run = polyglow_json(brief_run() + Arguments{"--frame", scratch / "end.png", "--size", "32x32",
                                                         "--hang-seconds", "3", "--devices", "0"},
                                 hanging);
  EXPECT_THAT(run["workers"][0]["fallback_reason"].get<std::string>(),
              HasSubstr("in a trial, the driver gave no answer"));
}

class IntelWindow : public DrivenWindow, public testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(Api, IntelWindow, testing::Values("glx", "egl"),
                         [](const auto& api) { return api.param; });

TEST_P(IntelWindow, OutlivesTheDriversCrash) {
  open({"--gl", GetParam(), "--devices", "0,0"}, with_no_cached_trials(scratch, sharing_layer("intel")));
  const Json now = await([](const Json& status) { return status["picture_step"] > 2; });
  EXPECT_THAT(now["workers"][1]["fallback_reason"].get<std::string>(), HasSubstr("in a trial"));
}

}  // namespace
}  // namespace polyglow
