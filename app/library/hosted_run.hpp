#pragma once

#include "app/engine/offscreen.hpp"
#include "app/engine/watchdog.hpp"
#include "app/io/png.hpp"
#include "app/setup/choices.hpp"

namespace polyglow {

/// The engine as the library uses it. It is made, used and destroyed on one thread.
class HostedRun {
 public:
  HostedRun(const Options& options, OpenedInput input);

  [[nodiscard]] Simulation& simulation() { return *simulation_; }
  [[nodiscard]] std::vector<std::string> notes() const;
  /// As they were at the start.
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const Staging& staging() const { return staging_; }
  [[nodiscard]] const std::vector<double>& softenings() const { return softenings_; }

  void replace(Snapshot input);
  /// With whatever the options set.
  void retune(const Options& options);
  void turn_knob(const std::string& name, double value);
  Image render(const Staging& staging, int width, int height);

 private:
  Options options_;
  std::vector<std::string> notes_;
  std::vector<DeviceInfo> devices_;
  Staging staging_;
  std::vector<double> softenings_;
  Spared<Offscreen> offscreen_;  ///< Outlives the simulation.
  std::unique_ptr<Simulation> simulation_;
};

}  // namespace polyglow
