// The direct solver's search for neighbours, which decides whether a run needs extended precision.
#include <gtest/gtest.h>

#include <glm/geometric.hpp>
#include <numeric>

#include "compute/gravity/direct/direct_sum.hpp"
#include "tests/support/launch_tally.hpp"

namespace polyglow {
namespace {

/// The first rows are sources, and the rest are tracers. Their coordinates are whole numbers, so no sum is
/// rounded.
class DirectNeighbours : public testing::TestWithParam<KernelForm> {
 protected:
  static constexpr std::size_t sources = 100;
  static constexpr std::size_t targets = 300'007;

  DirectNeighbours() {
    for (std::size_t i = 0; i < targets; ++i)
      rows_[i] = {i * 613 % 997, i * 271 % 991, i * 89 % 983, i < sources ? i + 1 : 0};
  }

  [[nodiscard]] std::vector<glm::vec4> search(LaunchScheduler& scheduler) const {
    ProgramCache programs;
    const Device device(list_devices().front(), programs);
    std::vector<cl_uint> places(targets);
    std::iota(places.begin(), places.end(), 0);
    const cl::Buffer found = device.allocate(targets * sizeof(glm::vec4));
    EXPECT_TRUE(
        DirectSum(device, {}, GetParam())
            .find_neighbours({device.upload(rows_), sources, device.upload(places), targets, found, false},
                             scheduler));
    return device.read_all<glm::vec4>(found, targets);
  }

  [[nodiscard]] std::vector<glm::vec4> by_sorting() const {
    std::vector<glm::vec4> found(targets);
    std::vector<std::pair<float, float>> others(sources);
    for (std::size_t i = 0; i < targets; ++i) {
      for (std::size_t j = 0; j < sources; ++j) {
        const glm::vec3 offset(rows_[j] - rows_[i]);
        others[j] = {j == i ? HUGE_VALF : glm::dot(offset, offset), rows_[j].w};
      }
      std::ranges::partial_sort(others, others.begin() + 4);
      found[i] = {others[0].first, others[3].first, others[0].second, 0};
    }
    return found;
  }

 private:
  std::vector<glm::vec4> rows_ = std::vector<glm::vec4>(targets);
};

INSTANTIATE_TEST_SUITE_P(Kernel, DirectNeighbours, testing::Values(KernelForm::cpu, KernelForm::gpu),
                         [](const auto& form) { return form.param == KernelForm::cpu ? "cpu" : "gpu"; });

TEST_P(DirectNeighbours, AreTheNearestHoweverTheSearchIsCut) {
  const std::vector<glm::vec4> expected = by_sorting();
  LaunchTally long_launches(1e6);
  EXPECT_TRUE(search(long_launches) == expected);
  LaunchTally short_launches(1e-9);
  EXPECT_TRUE(search(short_launches) == expected);
  EXPECT_GT(short_launches.launches(), long_launches.launches());
}

TEST_P(DirectNeighbours, FillTheDeviceEvenIfEveryLaunchTakesTooLong) {
  LaunchTally short_launches(1e-9);
  EXPECT_EQ(search(short_launches).size(), targets);
  // One work-group of targets in each launch would take thousands of launches, and leave most of a GPU idle.
  EXPECT_LE(short_launches.launches(), 40);
}

}  // namespace
}  // namespace polyglow
