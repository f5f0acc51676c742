#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>

#include "platform/memory_limit.hpp"
#include "platform/system.hpp"

namespace polyglow {
namespace {

/// Returns how many bytes a limit on the address space leaves for particles. Libraries, stacks and drivers
/// reserve many addresses that they never fill.
std::optional<std::size_t> address_limit(int resource, const std::string& counted) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  std::map<std::string, std::size_t> kibibytes;
  std::ifstream status("/proc/self/status");
  for (std::string line, key; std::getline(status, line);) {
    std::istringstream words(line);
    words >> key;
    words >> kibibytes[key];
  }
  const std::size_t reserved =
      1024 * (kibibytes[counted] - std::min(kibibytes["RssAnon:"], kibibytes[counted]));
  return limit.rlim_cur - std::min<std::size_t>(reserved, limit.rlim_cur);
}

}  // namespace

std::optional<std::size_t> control_group_limit(const std::filesystem::path& root) {
  std::optional<std::size_t> least;
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is NUMBER:CONTROLLERS:PATH, and version 2 names no controllers.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",memory,") == std::string::npos) continue;
    const std::filesystem::path top = root / "sys/fs/cgroup" / controllers;
    // A container sees its own group at the top, whatever the path says.
    for (std::filesystem::path group = std::filesystem::path(path).relative_path();;
         group = group.parent_path()) {
      std::size_t bytes = 0;
      if (std::ifstream(top / group / (controllers.empty() ? "memory.max" : "memory.limit_in_bytes")) >>
          bytes)
        least = std::min(bytes, least.value_or(bytes));
      if (group.empty()) break;
    }
  }
  return least;
}

MemoryLimit shared_memory_limit() {
  const std::optional<std::size_t> group = control_group_limit();
  if (group && *group < installed_memory()) return {*group, "the job's or container's limit (its cgroup) is"};
  return {installed_memory()};
}

MemoryLimit memory_limit() {
  MemoryLimit least = shared_memory_limit();
  for (const auto& [bytes, words] :
       {std::pair{address_limit(RLIMIT_AS, "VmSize:"), "the limit on the address space (ulimit -v) leaves"},
        {address_limit(RLIMIT_DATA, "VmData:"), "the limit on data (ulimit -d) leaves"}}) {
    if (bytes && *bytes < least.bytes) least = {*bytes, words};
  }
  return least;
}

}  // namespace polyglow
