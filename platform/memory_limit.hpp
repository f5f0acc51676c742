#pragma once

#include <filesystem>
#include <optional>

namespace polyglow {

/// How much of the host's memory this process may fill.
struct MemoryLimit {
  std::size_t bytes = 0;
  const char* words = "the machine has";  ///< To go before the amount in a message.
};

/// For all of a job's processes on this machine: its memory, or the limit of a scheduler or a container.
MemoryLimit shared_memory_limit();
/// For this process: that, or a shell's limit on its addresses.
MemoryLimit memory_limit();

#ifndef _WIN32
/// That of the process's control group and of all above it, in version 1 or 2, by the files under `root`.
std::optional<std::size_t> control_group_limit(const std::filesystem::path& root = "/");
#endif

}  // namespace polyglow
