#pragma once

#include "app/engine/frames/offscreen.hpp"
#include "app/engine/simulation.hpp"
#include "app/engine/workers/watchdog.hpp"
#include "app/io/media/png.hpp"
#include "app/setup/choices.hpp"

namespace polyglow {

/// The engine as the library uses it. It is made, used and destroyed on one thread.
class HostedRun {
 public:
  HostedRun(const Options& options, OpenedInput input);

  [[nodiscard]] Simulation& simulation() { return *simulation_; }
  [[nodiscard]] std::vector<std::string> notes() const;
  /// Returns the options that the run started with.
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const ViewSettings& view_settings() const { return view_settings_; }
  [[nodiscard]] const std::vector<double>& softenings() const { return softenings_; }

  void replace(Snapshot input);
  /// Goes on with the physics that the options set, and keeps the rest.
  void retune(const Options& options);
  void set_force_parameter(const std::string& name, double value);
  Image render(const ViewSettings& view_settings, int width, int height);

 private:
  Options options_;
  std::vector<std::string> notes_;
  std::vector<DeviceInfo> devices_;
  ViewSettings view_settings_;
  std::vector<double> softenings_;
  KeptIfHung<Offscreen> offscreen_;  ///< It must outlive the simulation.
  std::unique_ptr<Simulation> simulation_;
};

}  // namespace polyglow
