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
  std::string fault{};  ///< How it crashed or hung when asked for its devices.
};

inline constexpr std::array<std::string_view, 3> context_names{has_egl ? "GLX" : "WGL", "EGL", "own GPU"};
inline constexpr std::array buffer_paths{BufferPath::shared, BufferPath::mapped, BufferPath::staged};

struct DeviceTrials {
  Json info;
  Attempt computing{};
  std::array<std::array<Attempt, buffer_paths.size()>, context_names.size()>
      paths{};  ///< By ContextKind and BufferPath.

  [[nodiscard]] const Attempt& sharing(ContextKind kind) const {
    return paths.at(static_cast<std::size_t>(kind)).front();
  }
};

/// All that the doctor sees, before it draws conclusions.
struct Examination {
  std::string system;
  std::vector<std::string> environment;  ///< The variables that steer drivers.
  std::filesystem::path driver_folder;
  std::vector<DriverFile> driver_files;
  Attempt listing;  ///< Without the drivers that have a fault.
  Json platforms = Json::array();
  Attempt glx;
  Attempt egl;
  std::vector<DeviceTrials> devices;
};

/// Runs every trial, each for at most that long.
Examination examine(double seconds, const std::function<void(const std::string&)>& tell);

}  // namespace polyglow
