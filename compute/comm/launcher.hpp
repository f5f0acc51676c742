// What the environment says of the launcher that started this process, such as mpirun or srun.
#pragma once

#include <cstddef>
#include <optional>

namespace polyglow {

/// If this environment variable is 1, the process runs by itself under any launcher.
inline constexpr const char* alone_variable = "POLYGLOW_ALONE";

struct Launch {
  std::optional<std::size_t> processes = 1;  ///< It is empty under a PMIx launcher that does not say.
  std::size_t rank = 0;
  bool joinable = false;  ///< The launcher offers PMI or PMIx, through which MPI finds the others.
};

Launch find_launch();

/// Throws InputError if this is one of several tasks that cannot find each other. Each would run the whole
/// system, and write the same files.
void check_launch();

}  // namespace polyglow
