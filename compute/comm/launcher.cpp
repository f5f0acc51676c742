#include "compute/comm/launcher.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

/// The value of the first of these environment variables that is set.
std::optional<std::size_t> launcher_number(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* text = std::getenv(name)) return std::strtoull(text, nullptr, 10);
  }
  return std::nullopt;
}

/// The tasks that srun started. A batch script also has SLURM_NTASKS, and is one process outside any step.
std::optional<std::size_t> slurm_tasks() {
  // Slurm numbers its own steps, such as the shell of salloc, from here up.
  constexpr std::size_t first_special_step = 0xfffffff0;
  const auto step = launcher_number({"SLURM_STEP_ID", "SLURM_STEPID"});
  // With srun --pty, only the first task has the terminal.
  if (step >= first_special_step || launcher_number({"SLURM_PTY_PORT"})) return std::nullopt;
  if (const auto tasks = launcher_number({"SLURM_STEP_NUM_TASKS"})) return tasks;
  return step || launcher_number({"SLURM_PROCID"}) > 0U ? launcher_number({"SLURM_NTASKS"}) : std::nullopt;
}

}  // namespace

Launch find_launch() {
  if (launcher_number({alone_variable}) == 1U) return {};
  const auto rank = launcher_number({"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"});
  const auto size = launcher_number({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"});
  if (rank || size) return {size ? size : slurm_tasks(), rank.value_or(0), true};
  return {slurm_tasks().value_or(1), launcher_number({"SLURM_PROCID"}).value_or(0), false};
}

void check_launch() {
  const Launch launch = find_launch();
  if (launch.joinable || launch.processes <= 1U) return;
  throw InputError(
      fmt::format("srun started {} tasks with no PMI, so each would run the whole system and write the same "
                  "files; use srun --mpi=pmix or mpirun. For tasks that are separate runs, set {}=1",
                  *launch.processes, alone_variable));
}

}  // namespace polyglow
