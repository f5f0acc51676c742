// From options to what a simulation needs.
#pragma once

#include "app/engine/playback/series_player.hpp"
#include "app/setup/input.hpp"
#include "compute/comm/cluster.hpp"
#include "compute/device/device_list.hpp"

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
  std::string device_choice{};   ///< Why it is not on the usual devices, or empty.
  std::uint64_t first_step = 0;  ///< From which the options' steps count.
  bool untrusted = false;        ///< The user must agree to its force before it runs.
};

/// Whether they say nothing of devices or workers.
bool leaves_devices_open(const Options& options);

Series series_of(const Setup& setup);

/// Sets only the devices and the plan.
void choose_devices(const Options& options, Cluster& cluster, Setup& setup);

/// Makes the particles, finds the devices and fills in the defaults. It prints nothing. If the options name
/// no input, the scene is sized for the chosen devices. Throws InputError if the input carries code that
/// the user has not trusted, unless the options say that the caller asks; or if it is cosmological, and would
/// be simulated.
Setup choose_run(const Options& options, OpenedInput input, Cluster& cluster);

}  // namespace polyglow
