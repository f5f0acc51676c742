#include "app/engine/workers/interop/sharing_safety.hpp"

#include <fmt/format.h>

#include <fstream>
#include <map>
#include <mutex>

#include "compute/model/run/digest.hpp"
#include "platform/system.hpp"
#include "render/gl.hpp"

namespace polyglow {
namespace {

constexpr std::string_view safe_result = "safe";

/// All that a result depends on. Intel's driver crashes with some versions of Mesa and not with others.
std::string sharing_key(const DeviceInfo& device, GlApi api) {
  const GLubyte* version = glGetString(GL_VERSION);
  std::string layers;
  for (const std::string& entry : environment_entries()) {
    if (entry.starts_with("OPENCL_LAYERS=")) layers = entry;
  }
  return digest_text(fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}", device.platform, device.name,
                                 device.driver, device.identity(), static_cast<int>(api),
                                 current_gl_renderer(),
                                 version != nullptr ? reinterpret_cast<const char*>(version) : "", layers));
}

/// The result on disk, or else that of a new trial: `safe_result`, or what went wrong.
std::string find_trial_result(const std::string& key, const std::function<SharingOutcome()>& trial) {
  const std::filesystem::path path = cache_folder().empty() ? "" : cache_folder() / "polyglow/sharing" / key;
  std::string result;
  std::ifstream stored(path);
  // A line with no end was cut off.
  if (std::getline(stored, result) && !stored.eof()) return result;
  const SharingOutcome outcome = trial();
  result = outcome.fault.empty() ? safe_result : outcome.fault;
  if (std::error_code ignored; outcome.conclusive) {
    std::filesystem::create_directories(path.parent_path(), ignored);
    std::ofstream(path) << result << '\n';
  }
  return result;
}

}  // namespace

void require_safe_sharing(const DeviceInfo& device, GlApi api, const SharingTrial& trial,
                          Heartbeat& heartbeat) {
  static std::mutex mutex;
  static std::map<std::string, std::string> results;
  const std::string key = sharing_key(device, api);
  const std::scoped_lock lock(mutex);
  std::string& result = results[key];
  if (result.empty()) {
    result = find_trial_result(key, [&] {
      if (!trial)
        throw std::runtime_error("this driver's sharing has not been tried in a process of its own");
      return trial(device.index, api == GlApi::egl, [&] { heartbeat.beat(); });
    });
  }
  if (result != safe_result) throw std::runtime_error("in a trial, " + result);
}

}  // namespace polyglow
