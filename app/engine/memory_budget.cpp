#include "app/engine/memory_budget.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "compute/domain/partition.hpp"
#include "compute/gravity/direct_solver.hpp"
#include "compute/gravity/state.hpp"
#include "compute/gravity/tree_solver.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

std::size_t state_bytes(Precision precision) {
  std::size_t bytes = 0;
  for (const Column column : all_columns) bytes += row_bytes(column, precision);
  return bytes;
}

void require(std::size_t count, std::size_t needed, std::size_t at_hand, const std::string& where) {
  if (needed <= at_hand) return;
  const auto gib = [](std::size_t bytes) { return static_cast<double>(bytes) / 0x1p30; };
  throw InputError(fmt::format(
      "{} particles need {:.1f} GiB {} {:.1f} GiB; use fewer particles or workers, or a larger device", count,
      gib(needed), where, gib(at_hand)));
}

}  // namespace

std::size_t worker_bytes(std::size_t count, std::size_t own_count, const Parameters& parameters) {
  const std::size_t vector = row_bytes(Column::position, parameters.precision);
  // The next force, the next smoothing length and the row; then a source and its strength.
  const std::size_t common =
      own_count * (state_bytes(parameters.precision) + vector + 8) + count * (vector + 4);
  const std::size_t solver =
      parameters.solver == SolverKind::tree ? count * TreeSolver::bytes_per_source(parameters.accuracy) : 0;
  return common + solver + DirectSolver::scratch_bytes(count, parameters.precision);
}

void check_memory(std::size_t count, const Parameters& parameters, const WorkerPlan& plan,
                  std::span<const DeviceInfo> devices) {
  const std::size_t vector = row_bytes(Column::position, parameters.precision);
  const Partition partition = plan.shares.empty() ? Partition() : split(count, plan.shares);
  // The input, a copy of it for output, the state, and each worker's side of the exchange.
  std::size_t host = count * (2 * sizeof(Particle) + state_bytes(parameters.precision) +
                              (plan.devices.size() > 1 ? plan.devices.size() * vector : 0));
  for (const DeviceInfo& device : devices) {
    std::size_t needed = 0;
    for (std::size_t rank = 0; rank < plan.devices.size(); ++rank) {
      if (plan.devices[rank] != device.index) continue;
      // Balancing could give one device everything.
      const std::size_t balanced = needed == 0 ? count : 0;
      needed += worker_bytes(count, partition.empty() ? balanced : partition[rank].count, parameters);
    }
    if (needed == 0) continue;
    const std::string name = fmt::format("on device {} ({})", device.index, device.name);
    require(count, needed, device.memory_bytes, name + ", which has");
    require(count, count * vector * 9 / 8, device.max_allocation_bytes,
            "in one buffer " + name + ", which allows");
    if (device.host_memory) host += needed;
  }
  const auto installed =
      static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  require(count, host, installed, "of the host's memory, which is");
}

}  // namespace polyglow
