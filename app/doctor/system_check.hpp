#pragma once

#include <filesystem>

#include "app/doctor/probe.hpp"
#include "app/engine/workers/interop/path_trial.hpp"

namespace polyglow {

/// A file that registers an OpenCL driver with the loader.
struct DriverFile {
  std::filesystem::path path;
  std::string library;
  std::string load_error{};
  std::string fault{};  ///< It says how the driver crashed or hung when asked for its devices, if it did.
};

inline constexpr std::array<std::string_view, 3> context_names{has_egl ? "GLX" : "WGL", "EGL", "own GPU"};
inline constexpr std::array buffer_paths{BufferPath::shared, BufferPath::mapped, BufferPath::staged};

/// The results of the trials of one device.
struct DeviceTrials {
  Json info;
  /// The trial of a kernel with no OpenGL.
  TrialResult computing{};
  /// The trial of each buffer path, indexed by ContextKind and then by BufferPath.
  std::array<std::array<TrialResult, buffer_paths.size()>, context_names.size()> paths{};

  [[nodiscard]] const TrialResult& sharing(ContextKind kind) const {
    return paths.at(static_cast<std::size_t>(kind)).front();
  }
};

/// The results of all the doctor's trials, before it draws conclusions.
struct SystemCheck {
  std::string system;
  std::vector<std::string> environment;  ///< The environment variables that affect drivers.
  std::filesystem::path driver_folder;
  std::vector<DriverFile> driver_files;
  TrialResult listing;  ///< The listing of devices, without the drivers that have a fault.
  Json platforms = Json::array();
  TrialResult glx;
  TrialResult egl;
  std::vector<DeviceTrials> devices;
};

/// Runs every trial, and gives each at most `seconds`. It calls `on_progress` before it tries a driver or a
/// device.
SystemCheck check_system(double seconds, const std::function<void(const std::string&)>& on_progress);

}  // namespace polyglow
