#include <gmock/gmock.h>

#include "app/doctor/diagnosis.hpp"
#include "tests/support/json.hpp"

namespace polyglow {
namespace {

using testing::HasSubstr;

class Doctor : public testing::Test {
 protected:
  /// Runs the doctor with PoCL as the only driver, unless the environment says otherwise.
  Json run_doctor(Environment environment, int status = 0, const Arguments& more = {}) {
    environment.insert({"OCL_ICD_VENDORS", pocl_alone()});
    const Exit exit = run_polyglow(Arguments{"doctor", "--json"} + more, environment);
    EXPECT_EQ(exit.status, status) << exit.err;
    return report_ = Json::parse(exit.out);
  }

  /// Returns the description and the remedy of a finding, or an empty string if there is none.
  [[nodiscard]] std::string finding(const std::string& code) const {
    for (const Json& finding : report_["findings"]) {
      if (finding["code"] == code)
        return finding["what"].get<std::string>() + " " + finding["mend"].get<std::string>();
    }
    return {};
  }

  Scratch scratch;

 private:
  Json report_;
};

TEST_F(Doctor, PrintsAMatrixWithBandwidthsAndEachFailure) {
  const Exit exit = run_polyglow({"doctor"}, with_drivers(scratch, {"pocl", "pocl"}));
  EXPECT_EQ(exit.status, 0);
  EXPECT_THAT(exit.out,
              testing::ContainsRegex(R"(\| EGL +\| failed \(1\) +\| [0-9.]+ [MG]B/s +\| [0-9.]+ [MG]B/s)"));
  EXPECT_THAT(exit.out, HasSubstr("1. clGetGLContextInfoKHR"));
  EXPECT_THAT(exit.out, HasSubstr("**duplicate-icd**"));
  EXPECT_THAT(exit.out, HasSubstr("**no-sharing**"));
}

TEST_F(Doctor, FindsNoDriverAMissingOneAndOnlyEmptyOnes) {
  const Environment none = with_drivers(scratch, {});
  run_doctor(none, 1);
  EXPECT_THAT(finding("no-icd"), HasSubstr("pocl-opencl-icd"));
  std::ofstream(none.at("OCL_ICD_VENDORS") + "/gone.icd") << "libgone.so.1\n";
  run_doctor(none, 1);
  EXPECT_THAT(finding("driver-missing"), HasSubstr("libgone.so.1"));
  for (const auto& [line, text] :
       {std::pair{"libm.so.6\n", "not an OpenCL driver"}, {"libpocl.so.2\r\n", "carriage return"}}) {
    std::ofstream(none.at("OCL_ICD_VENDORS") + "/gone.icd") << line;
    run_doctor(none, 1);
    EXPECT_THAT(finding("driver-missing"), HasSubstr(text));
  }
  run_doctor(with_drivers(scratch, {"rusticl"}), 1);
  EXPECT_THAT(finding("empty-platform"), HasSubstr("RUSTICL_ENABLE"));
}

TEST_F(Doctor, FindsSharingThatIsUnlistedAndOnlyUnderGlx) {
  const XServer server;
  const Json device = run_doctor(server.with(sharing_layer("unlisted-glx")))["devices"][0];
  EXPECT_GT(device["glx"]["shared"]["bytes_per_second"], 0);
  EXPECT_THAT(finding("sharing-glx-only"),
              HasSubstr("clGetGLContextInfoKHR failed with CL_INVALID_OPERATION (-59)"));
  EXPECT_THAT(finding("sharing-unlisted"), HasSubstr("--unlisted-sharing 0"));
  const Json run =
      polyglow_json({"run", "plummer", "--count", "50", "--interop", "shared", "--unlisted-sharing", "0"},
                    server.with(sharing_layer("unlisted-glx")));
  EXPECT_EQ(run["workers"][0]["interop"], "shared");
}

TEST_F(Doctor, FindsSharingThatDoesNothingOrCrashes) {
  run_doctor(sharing_layer("broken"));
  EXPECT_THAT(finding("sharing-broken"), HasSubstr("did not survive"));
  const Json paths =
      run_doctor(fault_layer("clEnqueueAcquireGLObjects 0 1 crash", sharing_layer()))["devices"][0]["egl"];
  EXPECT_THAT(finding("sharing-broken"),
              testing::ContainsRegex("crashed with signal 11 .* in clEnqueueAcquireGLObjects"));
  EXPECT_EQ(paths["staged"]["outcome"], "works");
}

TEST_F(Doctor, SurvivesADriverThatHangsOrCrashesAtOnce) {
  run_doctor(fault_layer("clCreateContext 0 1 hang"), 1, {"--hang-seconds", "4"});
  EXPECT_THAT(finding("device-broken"), HasSubstr("no answer in 4 s, in clCreateContext"));
  run_doctor(fault_layer("clGetDeviceIDs 0 1 crash"), 1);
  EXPECT_THAT(finding("driver-crashes"), HasSubstr("pocl.icd"));
}

TEST_F(Doctor, FindsAnOldOpenGl) {
  run_doctor({{"MESA_GL_VERSION_OVERRIDE", "3.0"}});
  EXPECT_THAT(finding("gl-too-old"), HasSubstr("offers 3.0"));
}

TEST(Diagnosis, TellsWhichGpuOpenGlIsOn) {
  const auto first_finding = [](const std::string& renderer, const std::string& vendor, bool own_gpu_shares) {
    SystemCheck check;
    check.listing.outcome = TrialResult::Outcome::works;
    check.platforms.push_back({{"name", vendor}, {"devices", 1}, {"repeated", false}, {"failure", ""}});
    check.glx = {TrialResult::Outcome::works, {}, {{"too_old", false}, {"renderer", renderer}}};
    DeviceTrials& device = check.devices.emplace_back();
    device.info = {{"index", 0},
                   {"same_as", 0},
                   {"type", "gpu"},
                   {"vendor", vendor},
                   {"lists_gl_sharing", true},
                   {"gl_sharing", true},
                   {"host_memory", false}};
    device.computing.outcome = TrialResult::Outcome::works;
    device.paths[0][0] = {TrialResult::Outcome::failed, "refused"};
    if (own_gpu_shares) device.paths[2][0].outcome = TrialResult::Outcome::works;
    const Finding finding = diagnose(check).at(0);
    return std::string(finding.code) + ": " + finding.what + finding.mend;
  };
  EXPECT_THAT(first_finding("Mesa Intel(R) UHD Graphics", "NVIDIA Corporation", false),
              testing::ContainsRegex("^gl-on-other-gpu.*integrated GPU.*__NV_PRIME_RENDER_OFFLOAD=1"));
  EXPECT_THAT(first_finding("AMD Radeon 780M", "Advanced Micro Devices, Inc.", true),
              testing::ContainsRegex("^gl-on-other-gpu.*DRI_PRIME=1"));
  EXPECT_THAT(first_finding("llvmpipe", "NVIDIA Corporation", false), testing::StartsWith("gl-in-software"));
  EXPECT_THAT(first_finding("NVIDIA RTX 4090", "NVIDIA Corporation", false),
              testing::StartsWith("sharing-broken"));
}

}  // namespace
}  // namespace polyglow
