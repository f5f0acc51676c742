// From options to what a simulation needs.
#pragma once

#include "app/cli/options.hpp"
#include "compute/device/device_list.hpp"
#include "compute/domain/cluster.hpp"

namespace polyglow {

struct Setup {
  std::string name;
  Snapshot input;
  Parameters parameters;
  std::vector<DeviceInfo> devices;
  WorkerPlan plan;
};

/// Checks the outputs, loads the input, finds the devices and fills in the defaults, which it prints.
/// With no input it makes a collision sized for the chosen devices.
Setup set_up(const Options& options, Cluster& cluster);

std::string scene_names();

}  // namespace polyglow
