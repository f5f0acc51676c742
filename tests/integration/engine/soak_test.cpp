// Tests that long runs and repeated changes leak no memory, threads or file descriptors.
#include <gtest/gtest.h>
#include <malloc.h>

#include <filesystem>

#include "app/engine/frames/offscreen.hpp"
#include "app/engine/simulation.hpp"
#include "tests/support/systems.hpp"

namespace polyglow {
namespace {

struct Usage {
  double heap_bytes;
  std::ptrdiff_t threads;
  std::ptrdiff_t descriptors;
};

Usage usage() {
  const auto entries = [](const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  };
  const struct mallinfo2 heap = mallinfo2();
  return {static_cast<double>(heap.uordblks + heap.hblkhd), entries("/proc/self/task"),
          entries("/proc/self/fd")};
}

void expect_flat(const Usage& before, const Usage& after, double bytes) {
  EXPECT_LT(after.heap_bytes - before.heap_bytes, bytes);
  EXPECT_EQ(after.threads, before.threads);
  EXPECT_EQ(after.descriptors, before.descriptors);
}

void take(Simulation& simulation, std::uint64_t steps) {
  for (const std::uint64_t end = simulation.step() + steps; simulation.step() < end;)
    simulation.advance(end - simulation.step());
}

const Parameters soft{.softening = 0.1, .time_step = 0.01};

TEST(Soak, AHundredChangesOfDevicesLeaveNothingBehind) {
  Offscreen offscreen(std::nullopt, list_devices().front());
  Simulation simulation({unequal_cluster(100)}, soft, list_devices(), {{0}}, offscreen.screen());
  const auto change = [&](int times) {
    for (int time = 0; time < times; ++time) {
      simulation.deploy({std::vector<std::size_t>(time % 2 == 0 ? 2 : 1)});
      take(simulation, 2);
      offscreen.render(simulation, automatic_view(simulation, 64, 48));
    }
    return usage();
  };
  const Usage warm = change(10);
  expect_flat(warm, change(100), 100 * 2048);
}

TEST(Soak, AHundredThousandStepsLeaveNothingBehind) {
  // Each leaked OpenCL event would take over 100 bytes.
  for (const auto& [workers, steps, extended] :
       {std::tuple{1U, 100'000U, false}, {2U, 3000U, false}, {1U, 100'000U, true}, {2U, 3000U, true}}) {
    // The steps are so short that nothing escapes. Escapers would extend the precision, which compiles more
    // kernels.
    Simulation simulation({extended ? two_clusters(32, 1e6) : unequal_cluster(32)},
                          {.softening = 0.1, .time_step = 1e-4}, list_devices(),
                          {std::vector<std::size_t>(workers)});
    take(simulation, 500);
    simulation.capture();
    const Usage warm = usage();
    take(simulation, steps);
    expect_flat(warm, usage(), 150'000);
    EXPECT_EQ(simulation.run_state().extended, extended);
  }
}

TEST(Soak, AHundredChangesOfPrecisionLeaveNothingBehind) {
  Simulation simulation({unequal_cluster(100)}, soft, list_devices(), {{0}});
  const auto change = [&](int times) {
    for (int time = 0; time < times; ++time) {
      const bool far = time % 2 == 0;
      simulation.replace({far ? two_clusters(100, 1e6) : unequal_cluster(100)});
      take(simulation, 2);
      EXPECT_EQ(simulation.run_state().extended, far);
    }
    return usage();
  };
  const Usage warm = change(10);
  expect_flat(warm, change(100), 100 * 2048);
}

}  // namespace
}  // namespace polyglow
