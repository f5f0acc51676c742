#include "app/engine/workers/placement/memory_budget.hpp"

#include <gmock/gmock.h>

#include "tests/support/errors.hpp"

namespace polyglow {
namespace {

TEST(MemoryBudget, AdmitsASystemThatFitsOnNoOneDevice) {
  std::vector<DeviceInfo> devices(3);
  for (std::size_t index = 0; index < devices.size(); ++index) {
    devices[index].index = index;
    devices[index].name = "Small";
    devices[index].memory_bytes = devices[index].max_allocation_bytes = std::size_t{index == 2 ? 1U : 2U}
                                                                        << 30U;
  }
  const Parameters parameters{.time_step = 0.01, .solver = SolverKind::tree, .accuracy = 1e-3};
  const auto refusal = [&](const WorkerPlan& plan) {
    return complaint([&] { check_memory(12'000'000, parameters, plan, devices); });
  };
  EXPECT_THAT(
      refusal({{0}}),
      testing::ContainsRegex("12000000 particles need 2.[0-9] GiB on device 0 .Small., which has 2.0 GiB"));
  EXPECT_THAT(refusal({{0, 0, 0}}), testing::HasSubstr("on device 0"));
  EXPECT_THAT(refusal({{0, 1, 2}, {1, 1, 2}}), testing::HasSubstr("on device 2"));
  EXPECT_NO_THROW(check_memory(12'000'000, parameters, {{0, 1, 2}}, devices));
}

TEST(MemoryBudget, CountsTheSymmetricSumOnlyWithoutTracers) {
  constexpr std::size_t count = 1'000'000;
  const auto bytes = [](bool tracers) {
    return worker_bytes(count, count, footprint_of({}, {.solver = SolverKind::direct}, 1, false, tracers));
  };
  EXPECT_GE(bytes(false), bytes(true) + 32 * count);
}

}  // namespace
}  // namespace polyglow
