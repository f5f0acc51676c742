// Tests how pictures are framed and coloured, and that they do not depend on the split among workers.
#include <gtest/gtest.h>

#include <glm/gtc/packing.hpp>

#include "app/engine/frames/offscreen.hpp"
#include "app/engine/live/live_run.hpp"
#include "app/engine/simulation.hpp"
#include "app/io/scene/scene_file.hpp"
#include "compute/splat/splatter.hpp"
#include "tests/support/pictures.hpp"
#include "tests/support/process.hpp"

namespace polyglow {
namespace {

class Picture : public testing::Test {
 protected:
  std::unique_ptr<Simulation> start(const Snapshot& input, const WorkerPlan& plan) {
    return std::make_unique<Simulation>(input,
                                        Parameters{.softening = 0.2, .time_step = 0.05, .solver = solver},
                                        devices, plan, offscreen.screen());
  }

  Image draw(Simulation& simulation, Colouring colouring = Colouring::component) {
    View view = automatic_view(simulation, 333, 201);
    view.colouring = colouring;
    return {view.width, view.height, read_pixels(offscreen.render(simulation, view))};
  }

  Image after_steps(const WorkerPlan& plan) {
    const auto simulation = start(collision, plan);
    while (simulation->step() < 3) simulation->advance(3 - simulation->step());
    return draw(*simulation);
  }

  std::vector<DeviceInfo> devices = list_devices();
  Offscreen offscreen{GlApi::egl, devices.front()};
  SolverKind solver = SolverKind::direct;
  Snapshot collision = make_scene("collision", 5003, 1).value();
};

TEST_F(Picture, DoesNotShowTheSplit) {
  const Image alone = after_steps({{0}});
  EXPECT_GT(part_above(alone, 60), 0.03);
  EXPECT_LT(part_above(alone, 20), 0.5);
  EXPECT_LT(part_above(alone, 250), 0.01);
  EXPECT_LE(largest_difference(after_steps({{0, 0}}), alone), 1);
  EXPECT_LE(largest_difference(after_steps({{0, 0, 0}}), alone), 1);
  EXPECT_LE(largest_difference(after_steps({{0, 0, 0, 0}, {0, 1, 0, 9}}), alone), 1);
  EXPECT_EQ(largest_difference(after_steps({.devices = {0}, .interop = BufferPath::staged}), alone), 0);
}

TEST_F(Picture, DoesNotShowTheSplitOfATree) {
  const Image evenly_smoothed = after_steps({{0}});
  solver = SolverKind::tree;
  const Image alone = after_steps({{0}});
  EXPECT_GT(largest_difference(alone, evenly_smoothed), 10);
  EXPECT_LE(largest_difference(after_steps({{0, 0, 0}, {3, 0, 2}}), alone), 1);
}

TEST_F(Picture, ColoursByComponentOrByWorker) {
  // The first galaxy is on the left, and the first worker owns it. Worker 0 is blue and worker 2 green.
  const auto simulation = start(collision, {{0, 0, 0}, {1, 0, 1}});
  const auto strongest = [](const Image& image, bool right) {
    std::array<long, 3> sums{};
    for (std::size_t i = 0; i < image.pixels.size(); ++i) {
      if ((static_cast<int>(i / 3) % image.width > image.width / 2) == right)
        sums.at(i % 3) += image.pixels[i];
    }
    return std::string_view("rgb").at(
        static_cast<std::size_t>(std::max_element(sums.begin(), sums.end()) - sums.begin()));
  };
  const Image by_component = draw(*simulation);
  EXPECT_EQ(strongest(by_component, false), 'b');
  EXPECT_EQ(strongest(by_component, true), 'r');
  const Image by_worker = draw(*simulation, Colouring::worker);
  EXPECT_EQ(strongest(by_worker, false), 'b');
  EXPECT_EQ(strongest(by_worker, true), 'g');
}

TEST_F(Picture, IsFramedByTheDisksAndNotTheHalos) {
  const View before = automatic_view(*start(collision, {{0}}), 300, 200);
  for (Particle& particle : collision.particles) {
    if (particle.component.type == ParticleType::halo) particle.position *= 16;
  }
  EXPECT_NEAR(automatic_view(*start(collision, {{0}}), 300, 200).camera.distance, before.camera.distance,
              1e-3);
}

TEST_F(Picture, ShowsASingleBody) {
  EXPECT_GT(part_above(draw(*start({{{.mass = 1}}}, {{0, 0}})), 200), 0);
}

TEST_F(Picture, IsDrawnWhileAStepIsStillRunning) {
  // One force evaluation takes seconds on any device.
  const auto count = static_cast<std::size_t>(std::sqrt(30 * devices.front().nominal_rate));
  LiveRun run([&] { return start(make_scene("plummer", count, 1).value(), {{0, 0}}); }, {}, false, [] {});
  ASSERT_TRUE(eventually([&] { return run.status().landmarks != nullptr; }));
  FrameChannel& frames = offscreen.screen().frames;
  for (int width = 100; width < 105; ++width) {
    frames.request({.camera = {}, .width = width, .height = 100});
    frames.wait();
    EXPECT_TRUE(frames.consume(
        [](const FrameRequest& /*request*/, std::span<const Layer> /*layers*/) { return nullptr; }));
  }
  EXPECT_FALSE(dynamic_cast<Simulation&>(*run.finish()).run_state().initial_totals);
}

TEST(Splat, KeepsAllTheLightOfCoincidentParticlesAtAnyRadius) {
  constexpr std::size_t side = 256;
  constexpr std::size_t count = 100'000;
  ProgramCache programs;
  const Device device(list_devices().front(), programs);
  const Particles coincident(count, {.mass = 1, .position = {0.1, -0.05, 0}});
  const Shard state(device, HostState(coincident, {}, {}), {0, count});
  const cl::Buffer image = device.allocate(side * side * 8);
  Splatter splatter(device, Precision::fp32);
  splatter.resize(side, side);

  // Each particle has half the mean light, so the sums pass 2^32 and the image totals half its area.
  for (const float radius : {0.0F, 0.01F, 0.03F}) {
    const Appearance look{.light = glm::vec3(0x1p19F), .glow_radius = radius, .inverse_mean_mass = 1};
    splatter.splat(state, {std::vector(component_count, look), count},
                   {.eye = {0, 0, 1}, .right = {1, 0, 0}, .up = {0, 1, 0}, .forward = {0, 0, -1}});
    splatter.flatten(image);
    std::vector<std::uint64_t> pixels(side * side);
    device.queue().enqueueReadBuffer(image, CL_TRUE, 0, pixels.size() * 8, pixels.data());
    glm::dvec3 moments{0};
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      moments += double{glm::unpackHalf4x16(pixels[i]).g} * glm::dvec3(i % side, i / side, 1);
    }
    EXPECT_NEAR(moments.z / (side * side), 0.5, 0.001) << radius;
    EXPECT_NEAR(moments.x / moments.z + 0.5, 0.6 * side, 0.05) << radius;
    EXPECT_NEAR(moments.y / moments.z + 0.5, 0.45 * side, 0.05) << radius;
  }
}

}  // namespace
}  // namespace polyglow
