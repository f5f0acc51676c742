// From options to what a simulation needs.
#pragma once

#include "app/cli/options.hpp"
#include "app/engine/reel.hpp"
#include "compute/device/device_list.hpp"
#include "compute/domain/cluster.hpp"

namespace polyglow {

struct Setup {
  std::string name;
  Snapshot input;
  std::vector<std::filesystem::path> files;  ///< That it was read from.
  std::vector<std::string> notes;            ///< What is assumed about it.
  Parameters parameters;
  std::vector<DeviceInfo> devices;
  WorkerPlan plan;
  std::vector<std::filesystem::path> series{};  ///< Snapshots to play, or none.
  ReadOptions reading{};
  SceneText source{};
};

Series series_of(const Setup& setup);

/// Sets only the devices and the plan.
void choose_devices(const Options& options, Cluster& cluster, Setup& setup);

/// Checks the outputs, loads the input, finds the devices and fills in the defaults, which it prints.
/// With no input it makes a collision sized for the chosen devices.
Setup set_up(const Options& options, Cluster& cluster);

}  // namespace polyglow
