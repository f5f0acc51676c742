#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/support/process.hpp"

int main(int argc, char** argv) {
  // Tests neither touch the user's desktop nor fill the user's caches.
  unsetenv("DISPLAY");
  unsetenv("WAYLAND_DISPLAY");
  setenv("XDG_CACHE_HOME", polyglow::built("test-cache").c_str(), 1);
  setenv("XDG_CONFIG_HOME", polyglow::built("test-config").c_str(), 1);
  setenv("XDG_STATE_HOME", polyglow::built("test-state").c_str(), 1);
  // Under mpirun, hwloc would connect to the X servers of other tests, and exit if one of them ends
  // meanwhile.
  setenv("HWLOC_COMPONENTS", "-gl", 1);
  // PoCL 7 otherwise keeps a little of every program that it ever built, which would pass for a leak.
  setenv("POCL_LLVM_GLOBAL_CONTEXT", "0", 1);
  // The fault layer does nothing until a test gives it a rule.
  setenv("OPENCL_LAYERS", polyglow::built("libfault_layer.so").c_str(), 1);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
