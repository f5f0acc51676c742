#include "app/engine/workers/interop/sharing_verdict.hpp"

#include <fmt/format.h>

#include <fstream>
#include <map>
#include <mutex>

#include "compute/model/digest.hpp"
#include "platform/system.hpp"
#include "render/gl.hpp"

namespace polyglow {
namespace {

constexpr std::string_view safe_verdict = "safe";

/// All that a verdict depends on. Intel's driver crashes with some versions of Mesa and not with others.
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

/// The verdict on disk, or else that of a new trial: `safe_verdict`, or what went wrong.
std::string find_verdict(const std::string& key, const std::function<SharingOutcome()>& trial) {
  const std::filesystem::path path = cache_folder().empty() ? "" : cache_folder() / "polyglow/sharing" / key;
  std::string verdict;
  std::ifstream stored(path);
  // A line with no end was cut off.
  if (std::getline(stored, verdict) && !stored.eof()) return verdict;
  const SharingOutcome outcome = trial();
  verdict = outcome.fault.empty() ? safe_verdict : outcome.fault;
  if (std::error_code ignored; outcome.conclusive) {
    std::filesystem::create_directories(path.parent_path(), ignored);
    std::ofstream(path) << verdict << '\n';
  }
  return verdict;
}

}  // namespace

void require_safe_sharing(const DeviceInfo& device, GlApi api, const SharingTrial& trial,
                          Heartbeat& heartbeat) {
  // A second worker on a device waits for the first one's verdict.
  static std::timed_mutex mutex;
  static std::map<std::string, std::string> verdicts;
  const std::string key = sharing_key(device, api);
  std::unique_lock lock(mutex, std::defer_lock);
  while (!lock.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(20)))
    heartbeat.beat();
  std::string& verdict = verdicts[key];
  if (verdict.empty()) {
    verdict = find_verdict(key, [&] {
      if (!trial)
        throw std::runtime_error("this driver's sharing has not been tried in a process of its own");
      return trial(device.index, api == GlApi::egl, [&] { heartbeat.beat(); });
    });
  }
  if (verdict != safe_verdict) throw std::runtime_error("in a trial, " + verdict);
}

}  // namespace polyglow
