#include "app/doctor/diagnosis.hpp"

#include <fmt/format.h>

#include "platform/system.hpp"

namespace polyglow {
namespace {

using Findings = std::vector<Finding>;

constexpr const char* install_a_driver =
    "Install your GPU's OpenCL driver. On Debian that is nvidia-opencl-icd, rocm-opencl-icd or "
    "intel-opencl-icd. pocl-opencl-icd uses the CPU.";
constexpr const char* update_and_report =
    "Update the driver. If that does not help, send this report to its maker.";

enum class Vendor : std::uint8_t { unknown, software, nvidia, amd, intel };

Vendor vendor_of(std::string text) {
  constexpr std::array<std::pair<std::string_view, Vendor>, 8> keywords{{{"llvmpipe", Vendor::software},
                                                                         {"softpipe", Vendor::software},
                                                                         {"swrast", Vendor::software},
                                                                         {"nvidia", Vendor::nvidia},
                                                                         {"advanced micro", Vendor::amd},
                                                                         {"radeon", Vendor::amd},
                                                                         {"amd", Vendor::amd},
                                                                         {"intel", Vendor::intel}}};
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  for (const auto& [keyword, maker] : keywords) {
    if (text.find(keyword) != std::string::npos) return maker;
  }
  return Vendor::unknown;
}

void check_driver_files(const SystemCheck& check, Findings& findings) {
  const auto& files = check.driver_files;
  for (auto file = files.begin(); file != files.end(); ++file) {
    const std::string path = file->path.string();
    const auto first = std::find_if(files.begin(), file, [&](const DriverFile& other) {
      return std::filesystem::path(other.library).filename() ==
                 std::filesystem::path(file->library).filename() &&
             other.load_error.empty();
    });
    if (!file->fault.empty()) {
      findings.push_back(
          {"driver-crashes",
           fmt::format("The driver of {} stops every OpenCL program: {}. The trials leave it out.", path,
                       file->fault),
           "Update or remove that driver, or rename the file so that it does not end in .icd."});
    } else if (file->library.ends_with('\r') || file->library.ends_with(' ')) {
      findings.push_back({"driver-missing",
                          fmt::format("{} has a carriage return or a space after the library's name.", path),
                          "Remove it: the loader takes it for a part of the name."});
    } else if (!file->load_error.empty()) {
      findings.push_back({"driver-missing",
                          fmt::format("{} names a library that does not load: {}.", path, file->load_error),
                          "Install that driver again; or, if it was removed, delete the file."});
    } else if (first != file) {
      findings.push_back(
          {"duplicate-icd",
           fmt::format("{} and {} register the same driver, so programs see its devices twice.",
                       first->path.string(), path),
           "Delete one of the two files. Polyglow counts those devices once."});
    }
  }
}

void check_platforms(const SystemCheck& check, Findings& findings) {
  const auto already_found = [&](std::string_view code) {
    return std::any_of(findings.begin(), findings.end(),
                       [&](const Finding& finding) { return finding.code == code; });
  };
  if (!check.listing.works()) {
    findings.push_back(
        {"driver-crashes", fmt::format("OpenCL cannot list its devices: {}.", check.listing.detail),
         "Unset OPENCL_LAYERS if it is set. Otherwise two drivers clash: keep one at a time in " +
             check.driver_folder.string() + " to find them."});
  } else if (check.platforms.empty() && findings.empty()) {
    findings.push_back(
        {"no-icd",
         check.driver_files.empty() && !check.driver_folder.empty()
             ? fmt::format("No OpenCL driver (ICD) is installed: {} has no .icd file.",
                           check.driver_folder.string())
             : "No installed OpenCL driver (ICD) finds hardware of its own.",
         check.driver_folder == usual_driver_folder()
             ? install_a_driver
             : std::string("If OCL_ICD_VENDORS or OPENCL_VENDOR_PATH is set by mistake, unset it. ") +
                   install_a_driver});
  }
  const bool any_gpu = std::any_of(check.devices.begin(), check.devices.end(),
                                   [](const DeviceTrials& device) { return device.info["type"] == "gpu"; });
  for (const Json& platform : check.platforms) {
    const std::string name = platform["name"];
    if (const std::string failure = platform["failure"]; !failure.empty()) {
      findings.push_back({"platform-broken",
                          fmt::format("The platform '{}' cannot describe its devices: {}.", name, failure),
                          update_and_report});
    } else if (platform["repeated"] && !already_found("duplicate-icd")) {
      findings.push_back({"duplicate-icd", fmt::format("The platform '{}' is registered twice.", name),
                          "Delete one of its .icd files. Polyglow counts its devices once."});
    } else if (platform["devices"] == 0 && !any_gpu && name == "rusticl") {
      findings.push_back({"empty-platform", "Mesa's Rusticl offers no device.",
                          "It offers none unless asked: set RUSTICL_ENABLE=radeonsi for an AMD GPU, or iris "
                          "for an Intel one."});
    }
  }
  if (!any_gpu && !check.platforms.empty()) {
    findings.push_back(
        {"no-gpu",
         check.devices.empty() ? "No OpenCL platform offers a device." : "No OpenCL platform offers a GPU.",
         std::string(install_a_driver) +
             " A GPU may also need its kernel module, and your user in the groups 'render' and 'video'."});
  }
}

void check_opengl(const SystemCheck& check, Findings& findings) {
  for (const auto& [name, gl] : {std::pair{context_names[0], &check.glx}, {context_names[1], &check.egl}}) {
    if (gl->works() && gl->facts["too_old"]) {
      findings.push_back({"gl-too-old",
                          fmt::format("OpenGL is too old under {}: {} offers {}, and Polyglow needs 3.3.",
                                      name, gl->fact("renderer"), gl->fact("version")),
                          "Update the GPU's driver, and unset MESA_GL_VERSION_OVERRIDE if it is set. "
                          "Otherwise LIBGL_ALWAYS_SOFTWARE=1 draws on the CPU."});
    } else if (gl->outcome == TrialResult::Outcome::crashed || gl->outcome == TrialResult::Outcome::hung) {
      findings.push_back({"gl-broken", fmt::format("OpenGL does not work under {}: {}.", name, gl->detail),
                          update_and_report});
    }
  }
  if (!check.glx.works() && !check.egl.works())
    findings.push_back({"no-gl", "There is no OpenGL, so only runs that draw nothing work.",
                        "Install your GPU's OpenGL driver, or libegl-mesa0 and libgl1-mesa-dri."});
}

/// Adds a finding, and returns true, if the display's OpenGL is on other hardware than this GPU.
bool check_display_gpu(const SystemCheck& check, const DeviceTrials& device, Findings& findings) {
  const std::string number = device.info["index"].dump();
  const ContextKind kind = check.glx.works() ? ContextKind::glx : ContextKind::egl;
  const TrialResult& gl = kind == ContextKind::glx ? check.glx : check.egl;
  if (device.info["type"] != "gpu" || device.sharing(kind).outcome != TrialResult::Outcome::failed)
    return false;
  const Vendor drawing = vendor_of(gl.fact("renderer") + " " + gl.fact("vendor"));
  const Vendor computing = vendor_of(device.info["vendor"]);
  const bool other_vendor =
      drawing != Vendor::unknown && computing != Vendor::unknown && drawing != computing;
  if (!other_vendor && !device.sharing(ContextKind::own_gpu).works()) return false;
  if (drawing == Vendor::software) {
    findings.push_back({"gl-in-software",
                        fmt::format("OpenGL runs on the CPU ({}), so device {} cannot share with it.",
                                    gl.fact("renderer"), number),
                        "Install the GPU's OpenGL driver and unset LIBGL_ALWAYS_SOFTWARE. A remote or "
                        "virtual display usually has no GPU: 'polyglow run --gl egl' needs none."});
    return true;
  }
  findings.push_back(
      {"gl-on-other-gpu",
       fmt::format("OpenGL runs on {} ({}), and device {} cannot share with that.",
                   drawing == Vendor::intel || (drawing == Vendor::amd && computing == Vendor::nvidia)
                       ? "what is most likely the integrated GPU"
                       : "another GPU",
                   gl.fact("renderer"), number),
       fmt::format("To draw on this one, start programs with {}. Only one GPU can be the display's; for the "
                   "others Polyglow copies the image, which costs little.",
                   computing == Vendor::nvidia
                       ? "__NV_PRIME_RENDER_OFFLOAD=1 __GLX_VENDOR_LIBRARY_NAME=nvidia"
                       : "DRI_PRIME=1")});
  return true;
}

void check_sharing(const SystemCheck& check, const DeviceTrials& device, const std::string& name,
                   Findings& findings) {
  const TrialResult& glx = device.sharing(ContextKind::glx);
  const TrialResult& egl = device.sharing(ContextKind::egl);
  const bool under_egl = egl.works() || device.sharing(ContextKind::own_gpu).works();
  const auto tried = [](const TrialResult& trial) {
    return trial.outcome != TrialResult::Outcome::not_tried;
  };
  const bool elsewhere = check_display_gpu(check, device, findings);
  if ((glx.works() || under_egl) && !device.info["lists_gl_sharing"]) {
    findings.push_back(
        {"sharing-unlisted", fmt::format("{} does not list cl_khr_gl_sharing, yet sharing works.", name),
         device.info["gl_sharing"]
             ? "Nothing, for Polyglow. Programs that look for the extension's name will refuse to share."
             : fmt::format("Give Polyglow --unlisted-sharing {}.", device.info["index"].dump())});
  }
  if (glx.works() && tried(egl) && !under_egl) {
    findings.push_back({"sharing-glx-only",
                        fmt::format("{} shares under GLX, but not under EGL: {}.", name, egl.detail),
                        "Use an X11 or XWayland display, and --gl glx. With no display Polyglow copies the "
                        "image, which costs little."});
  }
  if (glx.works() || elsewhere || (!tried(glx) && !tried(egl))) return;
  if (under_egl) {
    if (tried(glx))
      findings.push_back({"sharing-egl-only",
                          fmt::format("{} shares under EGL, but not under GLX: {}.", name, glx.detail),
                          "Use --gl egl."});
  } else if (!device.info["gl_sharing"]) {
    findings.push_back(
        {"no-sharing",
         fmt::format("{} has no cl_khr_gl_sharing: the driver neither lists it nor does it.", name),
         "No setting adds it. Polyglow does not ask such a driver to share: it takes another buffer path, "
         "and the picture is the same."});
  } else if (!tried(glx) && vendor_of(device.info["vendor"]) == Vendor::nvidia) {
    findings.push_back(
        {"sharing-glx-only",
         fmt::format(
             "{} does not share under EGL: {}. NVIDIA shares only under GLX, which could not be tried.", name,
             egl.detail),
         "Run this again on an X11 or XWayland display. With no display Polyglow copies the image, which "
         "costs little."});
  } else {
    findings.push_back(
        {"sharing-broken",
         fmt::format("{} lists GL sharing, but it is broken: {}.", name, (tried(glx) ? glx : egl).detail),
         fmt::format("{} Meanwhile --interop {} avoids it.", update_and_report,
                     device.info["host_memory"] ? "mapped" : "staged")});
  }
}

void check_device(const SystemCheck& check, const DeviceTrials& device, Findings& findings) {
  const std::string name = fmt::format("Device {}", device.info["index"].dump());
  if (!device.info.value("unusable", "").empty()) {
    findings.push_back(
        {"opencl-too-old", fmt::format("{} is left out: {}.", name, device.computing.detail),
         "Install the driver of the GPU's maker. Or use Mesa's Rusticl, from Mesa 23.1 on, in place "
         "of its Clover: set RUSTICL_ENABLE=radeonsi."});
    return;
  }
  if (!device.computing.works()) {
    findings.push_back({"device-broken",
                        fmt::format("{} cannot run a kernel: {}.", name, device.computing.detail),
                        fmt::format("{}Leave it out with --devices. {}",
                                    device.computing.outcome == TrialResult::Outcome::hung
                                        ? "If it is only slow, raise --hang-seconds. "
                                        : "",
                                    update_and_report)});
    return;
  }
  if (device.info["type"] == "gpu" && device.info["same_as"] != device.info["index"]) {
    findings.push_back(
        {"duplicate-icd",
         fmt::format("{} is device {} again, through another driver.", name, device.info["same_as"].dump()),
         "Use only one of them, as Polyglow does by default."});
  }
  check_sharing(check, device, name, findings);
  for (const ContextKind kind : {ContextKind::glx, ContextKind::egl}) {
    const std::size_t usual = device.info["host_memory"] ? 1 : 2;
    const TrialResult& fallback = device.paths.at(static_cast<std::size_t>(kind)).at(usual);
    if (fallback.works() || fallback.outcome == TrialResult::Outcome::not_tried) continue;
    findings.push_back(
        {"path-broken",
         fmt::format("{} cannot use the {} path under {}: {}.", name, name_of(buffer_paths.at(usual)),
                     context_names.at(static_cast<std::size_t>(kind)), fallback.detail),
         fmt::format("Choose one that works with --interop and --gl. {}", update_and_report)});
  }
}

}  // namespace

std::vector<Finding> diagnose(const SystemCheck& check) {
  Findings findings;
  check_driver_files(check, findings);
  check_platforms(check, findings);
  check_opengl(check, findings);
  for (const DeviceTrials& device : check.devices) check_device(check, device, findings);
  return findings;
}

}  // namespace polyglow
