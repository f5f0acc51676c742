// Stands in for NVIDIA's management library, for the GPUs that disguise_layer.cpp imitates as `twins`. The
// bytes of such a GPU's UUID are all its number. It reports no memory clock, as some cards do not.
#include <cstdint>
#include <string>

namespace {

constexpr int not_supported = 3;
constexpr int not_found = 6;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVML's names
extern "C" {

int nvmlInit_v2() {
  return 0;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, std::uintptr_t* handle) {
  for (char digit = '0'; digit <= '9'; ++digit) {
    std::string expected = "GPU-0x0x0x0x-0x0x-0x0x-0x0x-0x0x0x0x0x0x";
    for (char& letter : expected) letter = letter == 'x' ? digit : letter;
    if (expected != uuid) continue;
    *handle = 60U + static_cast<unsigned>(digit - '0');
    return 0;
  }
  return not_found;
}

int nvmlDeviceGetTemperature(std::uintptr_t handle, int /*sensor*/, unsigned* celsius) {
  *celsius = static_cast<unsigned>(handle);
  return 0;
}

int nvmlDeviceGetClockInfo(std::uintptr_t /*handle*/, int clock, unsigned* megahertz) {
  *megahertz = 1980;
  return clock == 1 ? 0 : not_supported;
}

int nvmlDeviceGetPowerUsage(std::uintptr_t /*handle*/, unsigned* milliwatts) {
  *milliwatts = 412'500;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
