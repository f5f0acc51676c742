#pragma once

#include <gtest/gtest.h>

#include "app/engine/frames/offscreen.hpp"
#include "app/engine/simulation.hpp"
#include "tests/support/pictures.hpp"

namespace polyglow {

/// A fixture for tests that render offscreen in the test process.
class Stage : public testing::Test {
 protected:
  std::unique_ptr<Simulation> start(Snapshot input, const Parameters& parameters = {.time_step = 0.01},
                                    const WorkerPlan& plan = {{0}}) {
    return std::make_unique<Simulation>(std::move(input), parameters, devices, plan, offscreen.screen());
  }

  Image draw(ParticleSystem& system, const View& view) {
    return {view.width, view.height, read_pixels(offscreen.render(system, view))};
  }

  /// Returns a view down the z axis, whose picture is `span` high at the origin.
  static View from_above(double span, int side = 128) {
    return {.camera = {.distance = span * Camera::focal_length}, .width = side, .height = side};
  }

  /// Returns the colour of the pixel that shows a point of the plane z = 0 in a view from from_above().
  static glm::dvec3 pixel_at(const Image& image, const View& view, glm::dvec2 point) {
    const glm::ivec2 place(glm::dvec2(view.width, view.height) / 2.0 +
                           point * glm::dvec2(1, -1) * (view.height / view.camera.span()));
    const std::uint8_t* pixel =
        &image.pixels.at(3 * static_cast<std::size_t>(std::ptrdiff_t{place.y} * image.width + place.x));
    return {pixel[0], pixel[1], pixel[2]};
  }

  std::vector<DeviceInfo> devices = list_devices();
  Offscreen offscreen{GlApi::egl, devices.front()};
};

}  // namespace polyglow
