// Turns options and an input into all that a simulation needs to start.
#pragma once

#include "app/engine/playback/series_reader.hpp"
#include "app/setup/schedule.hpp"
#include "compute/comm/cluster.hpp"
#include "compute/device/device_list.hpp"

namespace polyglow {

struct Setup {
  std::string name;
  Snapshot input;
  std::vector<std::filesystem::path> files;  ///< The input was read from these files.
  std::vector<std::string> notes;            ///< They say what is assumed about the input.
  Parameters parameters;
  std::vector<DeviceInfo> devices;
  WorkerPlan plan;
  std::vector<std::filesystem::path> series{};  ///< It is empty unless snapshots are to be played.
  ReadOptions reading{};
  SceneText source{};
  std::string device_choice{};   ///< It says why, if the run is not on the usual devices.
  std::uint64_t first_step = 0;  ///< Options::steps counts from this step.
  RunSchedule schedule{};
  bool backwards = false;  ///< Its steps are to go backwards in time.
  bool starts_paused =
      false;               ///< A window shows a snapshot before it runs it, unless it is told how far to go.
  bool untrusted = false;  ///< The user must agree to its force before it runs.
};

/// Whether the options say nothing about devices or workers.
bool leaves_devices_open(const Options& options);

Series series_of(const Setup& setup);

/// Sets only the setup's devices and plan. Every rank must call it. It throws DeviceFault if there is no
/// device.
void choose_devices(const Options& options, Cluster& cluster, Setup& setup);

/// Makes the particles, finds the devices and fills in the defaults. It prints nothing. If the options name
/// no input, the scene is sized for the chosen devices. Throws InputError if the input carries code that
/// the user has not trusted, unless the caller is the window, which asks. It also throws if it is
/// cosmological, and would be simulated.
Setup choose_run(Options options, OpenedInput input, Cluster& cluster);

}  // namespace polyglow
