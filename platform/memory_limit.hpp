#pragma once

#include <filesystem>
#include <optional>

namespace polyglow {

/// How much of the host's memory this process may fill.
struct MemoryLimit {
  std::size_t bytes = 0;
  const char* words = "the machine has";  ///< Names the limit. A message puts the amount after it.
};

/// Returns the limit that all of a job's processes on this machine share: the installed memory, or less if a
/// scheduler or a container says so.
MemoryLimit shared_memory_limit();
/// Returns the lower of the shared limit and what this process's own limits (ulimit) leave.
MemoryLimit memory_limit();

#ifndef _WIN32
/// Returns the lowest memory limit, in bytes, of the process's cgroup (version 1 or 2) and those above it.
/// /proc and /sys are looked for under `root`.
std::optional<std::size_t> control_group_limit(const std::filesystem::path& root = "/");
#endif

}  // namespace polyglow
