#pragma once

#include "app/engine/frames/offscreen.hpp"
#include "app/engine/simulation.hpp"
#include "app/engine/workers/watchdog.hpp"
#include "app/io/media/png.hpp"
#include "compute/model/units/display_units.hpp"

namespace polyglow {

/// What a caller asks of a picture. What is not set comes from the scene, or is chosen to frame the
/// particles.
struct PictureRequest {
  int width = 1280;
  int height = 720;
  std::optional<glm::dvec3> target{};
  std::optional<glm::dvec3> from{};
  std::optional<glm::dvec3> up{};
  std::optional<double> distance{};
  std::optional<Colouring> colouring{};
  double exposure = 0;  ///< These stops are added to the scene's.
  bool legend = false;
};

struct VideoRequest {
  std::filesystem::path path;
  std::optional<double> until{};  ///< Without it, each frame is one step.
  std::optional<std::size_t> frames{};
  double frames_per_second = 30;
  bool overwrite = false;
};

/// Draws a simulation for a caller with no window. OpenGL starts with the first picture. It must outlive the
/// simulation, which is the same in every call. Bad requests are InputErrors.
class HostedPictures {
 public:
  /// It draws on the device `near` if it can.
  HostedPictures(DeviceInfo near, const Snapshot& input)
      : near_(std::move(near)), view_settings_(input.view_settings), units_(units_of(input)) {}

  [[nodiscard]] const ViewSettings& view_settings() const { return view_settings_; }

  /// Returns the view that render() would draw.
  View view(Simulation& simulation, const PictureRequest& request);
  Image render(Simulation& simulation, const PictureRequest& request);
  /// Runs the simulation on, and reports the fraction that is done after each frame. If it is stopped or
  /// fails, the video ends there. Returns false if stopped.
  bool record(Simulation& simulation, const VideoRequest& video, const PictureRequest& request,
              const std::stop_token& stop, const std::function<void(double)>& report);

 private:
  Image draw(Simulation& simulation, const View& view, const PictureRequest& request);

  DeviceInfo near_;
  ViewSettings view_settings_;
  InputUnits units_;
  KeptIfHung<Offscreen> offscreen_;
};

}  // namespace polyglow
