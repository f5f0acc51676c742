#include "app/doctor/examination.hpp"

#include <fmt/format.h>

#include <fstream>
#include <random>

#include "platform/system.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> steering_variables() {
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

/// Where the loader looks.
void find_driver_files(Examination& examination) {
  const auto variable = [](const char* name, const fs::path& otherwise) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0' ? value : otherwise;
  };
  if (usual_driver_folder().empty()) return;
  const fs::path usual = variable("OPENCL_VENDOR_PATH", usual_driver_folder());
  const fs::path chosen = examination.driver_folder = variable("OCL_ICD_VENDORS", usual);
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
    examination.driver_files.push_back({path, library.substr(0, 1024)});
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

Attempt list(std::span<DriverFile> files, const ProbeSettings& settings) {
  Json libraries = Json::array();
  for (const DriverFile& file : files) {
    if (file.fault.empty()) libraries.push_back(file.library);
  }
  Attempt trial = send_probe({{"list", libraries}}, settings);
  std::size_t next = 0;
  for (DriverFile& file : files) {
    if (!trial.works() || !file.fault.empty()) continue;
    file.load_error = file.library.empty() ? "the file is empty or cannot be read"
                                           : trial.facts.at("load_errors").at(next).get<std::string>();
    ++next;
  }
  return trial;
}

DeviceTrials try_device(const Json& info, const Examination& examination, const ProbeSettings& settings) {
  if (const std::string reason = info["unusable"]; !reason.empty())
    return {info, {Attempt::Outcome::failed, reason}};
  DeviceTrials trials{info, send_probe({{"device", info["index"]}}, settings)};
  for (std::size_t kind = 0; kind < context_names.size() && trials.computing.works(); ++kind) {
    const Attempt& gl =
        static_cast<ContextKind>(kind) == ContextKind::glx ? examination.glx : examination.egl;
    if (!gl.works() || gl.facts["too_old"]) continue;
    for (std::size_t path = 0; path < buffer_paths.size(); ++path)
      trials.paths.at(kind).at(path) = send_probe(
          {{"device", info["index"]}, {"context", kind}, {"path", buffer_paths.at(path)}}, settings);
  }
  return trials;
}

}  // namespace

Examination examine(double seconds, const std::function<void(const std::string&)>& tell) {
  Examination examination;
  examination.system = describe_system();
  examination.environment = steering_variables();
  find_driver_files(examination);
  ProbeSettings settings{seconds};
  examination.listing = list(examination.driver_files, settings);
  std::optional<DriverFolder> sound;
  if (!examination.listing.works() && !examination.driver_files.empty()) {
    // One driver takes all the others down with it.
    sound.emplace();
    for (DriverFile& file : examination.driver_files) {
      tell("trying the driver of " + file.path.string());
      const DriverFolder alone;
      alone.add(file);
      file.fault = list({&file, 1}, alone.settings(seconds)).detail;
      if (file.fault.empty()) sound->add(file);
    }
    settings = sound->settings(seconds);
    examination.listing = list(examination.driver_files, settings);
  }
  examination.glx = send_probe({{"gl", "glx"}}, settings);
  examination.egl = send_probe({{"gl", "egl"}}, settings);
  if (!examination.listing.works()) return examination;
  examination.platforms = examination.listing.facts["platforms"];
  for (const Json& info : examination.listing.facts["devices"]) {
    tell(fmt::format("trying device {} ({})", info["index"].dump(), info["name"].get<std::string>()));
    examination.devices.push_back(try_device(info, examination, settings));
  }
  return examination;
}

}  // namespace polyglow
