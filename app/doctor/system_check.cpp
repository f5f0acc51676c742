#include "app/doctor/system_check.hpp"

#include <fmt/format.h>

#include <fstream>
#include <random>

#include "platform/system.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

/// Returns the environment variables that affect drivers, with their values.
std::vector<std::string> driver_variables() {
  constexpr std::array prefixes{"DISPLAY=",
                                "WAYLAND_DISPLAY=",
                                "XDG_SESSION_TYPE=",
                                "OCL_ICD_",
                                "OPENCL_",
                                "RUSTICL_",
                                "POCL_",
                                "CUDA_VISIBLE_DEVICES=",
                                "ROCR_VISIBLE_DEVICES=",
                                "DRI_PRIME=",
                                "__NV_PRIME_",
                                "__GLX_VENDOR_",
                                "__EGL_VENDOR_",
                                "MESA_",
                                "LIBGL_",
                                "GALLIUM_DRIVER="};
  std::vector<std::string> found;
  for (const std::string& text : environment_entries()) {
    if (std::any_of(prefixes.begin(), prefixes.end(),
                    [&](const char* prefix) { return text.starts_with(prefix); }))
      found.emplace_back(text);
  }
  std::sort(found.begin(), found.end());
  return found;
}

/// Finds the .icd files in the places where the OpenCL loader looks.
void find_driver_files(SystemCheck& check) {
  const auto variable = [](const char* name, const fs::path& otherwise) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0' ? value : otherwise;
  };
  if (usual_driver_folder().empty()) return;
  const fs::path usual = variable("OPENCL_VENDOR_PATH", usual_driver_folder());
  const fs::path chosen = check.driver_folder = variable("OCL_ICD_VENDORS", usual);
  std::error_code absent;
  std::vector<fs::path> paths;
  for (const fs::directory_entry& entry : fs::directory_iterator(chosen, absent)) {
    if (entry.path().extension() == ".icd") paths.push_back(entry.path());
  }
  if (chosen.extension() == ".icd")
    paths.push_back(fs::exists(usual / chosen, absent) ? usual / chosen : chosen);
  std::sort(paths.begin(), paths.end());
  for (const fs::path& path : paths) {
    std::string library;
    std::getline(std::ifstream(path), library);
    check.driver_files.push_back({path, library.substr(0, 1024)});
  }
}

/// A temporary folder that registers only some drivers.
class DriverFolder {
 public:
  DriverFolder()
      : path_(fs::temp_directory_path() / fmt::format("polyglow-doctor-{:08x}", std::random_device()())) {
    if (!fs::create_directory(path_)) throw std::runtime_error(path_.string() + " exists; try again");
    fs::permissions(path_, fs::perms::owner_all);
  }
  DriverFolder(const DriverFolder&) = delete;
  DriverFolder& operator=(const DriverFolder&) = delete;
  ~DriverFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  void add(const DriverFile& file) const {
    std::ofstream(path_ / file.path.filename()) << file.library << '\n';
  }
  [[nodiscard]] ProbeSettings settings(double seconds) const {
    return {seconds, {{"OCL_ICD_VENDORS", path_.string()}}};
  }

 private:
  fs::path path_;
};

/// Lists the platforms and devices in a child process, and sets the load error of each file that has no
/// fault.
TrialResult list(std::span<DriverFile> files, const ProbeSettings& settings) {
  Json libraries = Json::array();
  for (const DriverFile& file : files) {
    if (file.fault.empty()) libraries.push_back(file.library);
  }
  TrialResult trial = send_probe({{"list", libraries}}, settings);
  std::size_t next = 0;
  for (DriverFile& file : files) {
    if (!trial.works() || !file.fault.empty()) continue;
    file.load_error = file.library.empty() ? "the file is empty or cannot be read"
                                           : trial.facts.at("load_errors").at(next).get<std::string>();
    ++next;
  }
  return trial;
}

DeviceTrials try_device(const Json& info, const SystemCheck& check, const ProbeSettings& settings) {
  if (const std::string reason = info["unusable"]; !reason.empty())
    return {info, {TrialResult::Outcome::failed, reason}};
  DeviceTrials trials{info, send_probe({{"device", info["index"]}}, settings)};
  for (std::size_t kind = 0; kind < context_names.size() && trials.computing.works(); ++kind) {
    const TrialResult& gl = static_cast<ContextKind>(kind) == ContextKind::glx ? check.glx : check.egl;
    if (!gl.works() || gl.facts["too_old"]) continue;
    for (std::size_t path = 0; path < buffer_paths.size(); ++path)
      trials.paths.at(kind).at(path) = send_probe(
          {{"device", info["index"]}, {"context", kind}, {"path", buffer_paths.at(path)}}, settings);
  }
  return trials;
}

}  // namespace

SystemCheck check_system(double seconds, const std::function<void(const std::string&)>& on_progress) {
  SystemCheck check;
  check.system = describe_system();
  check.environment = driver_variables();
  find_driver_files(check);
  ProbeSettings settings{seconds};
  check.listing = list(check.driver_files, settings);
  std::optional<DriverFolder> working;
  if (!check.listing.works() && !check.driver_files.empty()) {
    // One driver that crashes stops all the others, so each is tried alone, and those that work are kept.
    working.emplace();
    for (DriverFile& file : check.driver_files) {
      on_progress("trying the driver of " + file.path.string());
      const DriverFolder alone;
      alone.add(file);
      file.fault = list({&file, 1}, alone.settings(seconds)).detail;
      if (file.fault.empty()) working->add(file);
    }
    settings = working->settings(seconds);
    check.listing = list(check.driver_files, settings);
  }
  check.glx = send_probe({{"gl", "glx"}}, settings);
  check.egl = send_probe({{"gl", "egl"}}, settings);
  if (!check.listing.works()) return check;
  check.platforms = check.listing.facts["platforms"];
  for (const Json& info : check.listing.facts["devices"]) {
    on_progress(fmt::format("trying device {} ({})", info["index"].dump(), info["name"].get<std::string>()));
    check.devices.push_back(try_device(info, check, settings));
  }
  return check;
}

}  // namespace polyglow
