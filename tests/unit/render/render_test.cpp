#include <gtest/gtest.h>

#include <vector>

#include "compute/model/generators/random.hpp"
#include "render/camera.hpp"
#include "render/egl_context.hpp"

namespace polyglow {
namespace {

/// Projects a point to image heights from the centre.
glm::dvec2 project(const Camera& camera, glm::dvec3 point) {
  const glm::dvec3 offset = point - camera.eye();
  return glm::dvec2(glm::dot(offset, camera.right()), glm::dot(offset, camera.up())) * Camera::focal_length /
         glm::dot(offset, camera.forward());
}

TEST(Camera, TheSceneFollowsADrag) {
  Camera panned{.distance = 7};
  panned.pan({0.25, -0.1});
  EXPECT_LT(glm::distance(project(panned, {}), {0.25, -0.1}), 1e-12);

  Camera orbited{.distance = 7};
  orbited.orbit({0.05, 0.02});
  const glm::dvec2 near_side = project(orbited, {0, 0, 1});
  EXPECT_GT(near_side.x, 0);
  EXPECT_NEAR(near_side.y / near_side.x, 0.4, 1e-9);
}

TEST(Camera, FramesADiskObliquelyAndIgnoresAnOutlier) {
  Random random(1);
  std::vector<glm::dvec3> disk(1000);
  for (glm::dvec3& point : disk) point = glm::dvec3(50, 0, 0) + random.direction() * glm::dvec3(3, 0.1, 3);
  disk.emplace_back(1e9, 0, 0);
  const Camera camera = frame_points(disk, choose_orientation(disk), 1.5);
  EXPECT_NEAR(std::abs(camera.forward().y), 0.9, 0.05);
  disk.pop_back();
  double highest = 0;
  for (const glm::dvec3& point : disk) highest = std::max(highest, std::abs(project(camera, point).y));
  EXPECT_GT(highest, 0.3);
  EXPECT_LT(highest, 0.5);
}

TEST(GpuMatching, GoesByUuidThenAddressAndNeverByOrder) {
  using Uuid = std::array<std::uint8_t, 16>;
  const std::vector<GpuIdentity> candidates{
      {std::nullopt, "", true}, {Uuid{1}, "0000:02:00.0"}, {Uuid{2}, "0000:01:00.0"}};
  EXPECT_EQ(find_gpu(candidates, {Uuid{2}, "0000:02:00.0"}), 2);
  EXPECT_EQ(find_gpu(candidates, {Uuid{9}, "0000:02:00.0"}), 1);
  EXPECT_EQ(find_gpu(candidates, {std::nullopt, "", true}), 0);
  EXPECT_EQ(find_gpu(candidates, {std::nullopt, ""}), std::nullopt);
}

}  // namespace
}  // namespace polyglow
