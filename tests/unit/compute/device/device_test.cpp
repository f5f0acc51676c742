#include <gmock/gmock.h>

#include "compute/device/device.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch.hpp"

namespace polyglow {
namespace {

/// Builds and runs a program, which must work, and returns whether it came from a cached binary.
bool loads_from_cache(const std::filesystem::path& folder, std::string_view defines = {}) {
  ProgramCache cache(folder);
  const Device device(list_devices().front(), cache);
  const cl::Program program = device.build("probe.cl", Precision::fp32, defines);
  cl::Kernel invert(program, "invert");
  const cl::Buffer buffer = device.allocate_zeroed(4);
  device.launch(invert, {1}, buffer, std::size_t{1});
  cl_uint word = 0;
  device.queue().enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof word, &word);
  EXPECT_EQ(word, 0xffffffff);
  std::size_t source_bytes = 0;
  clGetProgramInfo(program(), CL_PROGRAM_SOURCE, 0, nullptr, &source_bytes);
  return source_bytes <= 1;
}

TEST(ProgramCache, ReusesABinaryAndReplacesADamagedOne) {
  const Scratch scratch;
  EXPECT_FALSE(loads_from_cache(scratch / "kernels"));
  EXPECT_TRUE(loads_from_cache(scratch / "kernels"));
  EXPECT_FALSE(loads_from_cache(scratch / "kernels", "-D OTHER"));
  for (const auto& file : std::filesystem::directory_iterator(scratch / "kernels")) {
    std::filesystem::resize_file(file, file.file_size() / 2);
  }
  EXPECT_FALSE(loads_from_cache(scratch / "kernels"));
  EXPECT_TRUE(loads_from_cache(scratch / "kernels"));
}

TEST(ProgramCache, SkipsOnlyPoclsBinariesWhoseOptionsCompileABarrier) {
  const std::string source = R"(
    kernel void reverse(global uint* values) {
    #ifdef SHARED
      local uint tile[2];
      tile[get_local_id(0)] = values[get_local_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      values[get_local_id(0)] = tile[1 - get_local_id(0)];
    #else
      vstore2(vload2(0, values).yx, 0, values);
    #endif
    })";
  const DeviceInfo info = list_devices().front();
  const auto is_stored = [&](const std::string& options) {
    const Scratch scratch;
    ProgramCache cache(scratch / "kernels");
    const Device device(info, cache);
    cache.build(device.context(), info, source, options);
    return std::filesystem::exists(scratch / "kernels");
  };
  EXPECT_TRUE(is_stored(""));
  EXPECT_EQ(is_stored("-D SHARED"), !info.is_pocl());
}

TEST(ProgramCache, WorksWithoutAWritableFolder) {
  EXPECT_FALSE(loads_from_cache("/dev/null/kernels"));
}

TEST(ProgramCache, PassesOnTheCompilersMessage) {
  const Scratch scratch;
  ProgramCache cache(scratch / "kernels");
  const Device device(list_devices().front(), cache);
  EXPECT_THAT(complaint<std::runtime_error>([&] {
                cache.build(device.context(), device.info(), "kernel void k() { absent = 1; }", "");
              }),
              testing::HasSubstr("absent"));
}

TEST(DeviceChoice, TakesEachGpuOnceOrElseTheBestCpu) {
  std::vector<DeviceInfo> devices(4);
  for (std::size_t i = 0; i < devices.size(); ++i) devices[i].index = i;
  EXPECT_THAT(default_devices(devices), testing::ElementsAre(0));
  devices[0].type = devices[1].type = devices[2].type = DeviceType::gpu;
  devices[0].pci_address = devices[1].pci_address = "0000:01:00.0";
  EXPECT_THAT(default_devices(devices), testing::ElementsAre(0, 2));
}

}  // namespace
}  // namespace polyglow
