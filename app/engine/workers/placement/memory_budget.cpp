#include "app/engine/workers/placement/memory_budget.hpp"

#include <fmt/format.h>

#include <bit>
#include <map>
#include <numeric>
#include <set>

#include "compute/gravity/direct/direct_sum.hpp"
#include "compute/gravity/fmm/tree_solver.hpp"
#include "compute/model/input_error.hpp"
#include "platform/memory_limit.hpp"

namespace polyglow {
namespace {

std::size_t state_bytes(const Footprint& footprint) {
  std::size_t bytes = 0;
  for (const Column column : columns_for(footprint.parameters, footprint.extended))
    bytes += row_bytes(column, footprint.parameters.precision);
  return bytes;
}

/// Of the labels, a restart keeps only the steps of an adaptive run.
std::size_t restart_bytes(const Footprint& footprint) {
  return state_bytes(footprint) - sizeof(std::uint32_t) * (footprint.parameters.adaptive() ? 1 : 2);
}

/// On a device, with the next values of any further columns, and the copy on which block steps work.
std::size_t bytes_per_row(const Footprint& footprint) {
  const Precision precision = footprint.parameters.precision;
  const std::size_t further =
      state_bytes(footprint.parameters) - state_bytes(Parameters{.precision = precision});
  const std::size_t residues = state_bytes(footprint) - state_bytes(footprint.parameters);
  return (Shard::bytes_per_row(precision) + 3 * further + 2 * residues) *
         (footprint.parameters.adaptive() ? 2 : 1);
}

TreeFormat tree_format(const Footprint& footprint) {
  return {footprint.parameters.accuracy, footprint.softening_levels, footprint.extended,
          footprint.parameters.kernel == SofteningKernel::spline};
}

std::size_t largest_buffer(std::size_t count, std::size_t own_count, const Footprint& footprint) {
  if (footprint.parameters.solver == SolverKind::tree)
    return TreeSolver::largest_buffer(own_count, tree_format(footprint));
  return count * row_bytes(Column::position, footprint.parameters.precision) * 9 / 8;
}

std::size_t workers_on(const WorkerList& roster, const WorkerInfo& seat) {
  return static_cast<std::size_t>(std::count_if(roster.begin(), roster.end(), [&](const WorkerInfo& other) {
    return other.hardware == seat.hardware;
  }));
}

void require(std::size_t count, std::size_t needed, std::size_t at_hand, const std::string& where) {
  if (needed <= at_hand) return;
  const auto gib = [](std::size_t bytes) { return static_cast<double>(bytes) / 0x1p30; };
  throw InputError(fmt::format(
      "{} particles need {:.1f} GiB {} {:.1f} GiB; use fewer particles, or more or larger devices", count,
      gib(needed), where, gib(at_hand)));
}

Balancer::Member member_for(std::size_t count, const Footprint& footprint, const WorkerList& roster,
                            const WorkerInfo& seat) {
  const std::size_t sharing = workers_on(roster, seat);
  const auto fits = [&](std::size_t held) {
    const std::size_t each = divide_up(held, sharing);
    return sharing * worker_bytes(count, each, footprint) <= seat.memory_bytes &&
           largest_buffer(count, each, footprint) <= seat.max_allocation_bytes;
  };
  std::size_t held = 0;
  for (std::size_t step = std::bit_floor(count); step > 0; step /= 2) {
    if (held + step < count && fits(held + step)) held += step;
  }
  // One particle is left for the rounding of shares.
  const double limit =
      held + 1 == count ? 1 : std::max(static_cast<double>(held) - 1, 0.0) / static_cast<double>(count);
  return {seat.hardware, seat.nominal_rate, limit, fits(count)};
}

/// The fixed shares; or the first of balancing; or, if none fit, those of memory.
Partition first_partition(std::size_t count, const Footprint& footprint, const WorkerList& roster) {
  std::vector<double> weights = balancer_for(count, footprint, roster).weights();
  const bool fitting = std::accumulate(weights.begin(), weights.end(), 0.0) > 1 - 1e-9;
  for (std::size_t worker = 0; worker < roster.size(); ++worker) {
    const WorkerInfo& seat = roster[worker];
    weights[worker] = seat.share.value_or(fitting ? weights[worker]
                                                  : static_cast<double>(seat.memory_bytes) /
                                                        static_cast<double>(workers_on(roster, seat)));
  }
  return split(count, weights);
}

}  // namespace

Footprint footprint_of(const Snapshot& input, const Parameters& parameters, std::size_t levels,
                       bool residues) {
  Footprint footprint(parameters, levels, residues);
  // A list of softenings is there once as it came, and once in what is being written.
  footprint.input_bytes = (input.restart ? restart_bytes(footprint) : 0) +
                          (input.softenings.empty() && levels <= 1 ? 0 : 2 * sizeof(double));
  return footprint;
}

std::size_t host_bytes_per_particle(const Footprint& footprint, bool writes) {
  // The input, the kept state and its spare.
  const std::size_t running = sizeof(Particle) + footprint.input_bytes + 2 * state_bytes(footprint);
  // A capture of the state, and the restart and the snapshot that are made from it. Any run may have to write
  // one, to save its work when a device fails.
  const std::size_t checkpoint = state_bytes(footprint) + restart_bytes(footprint) + sizeof(Particle);
  return running + (writes ? checkpoint : 0);
}

std::size_t worker_bytes(std::size_t count, std::size_t own_count, const Footprint& footprint) {
  if (own_count == 0) return 0;
  const Parameters& parameters = footprint.parameters;
  const std::size_t state = own_count * bytes_per_row(footprint);
  if (parameters.solver == SolverKind::tree)
    return state + TreeSolver::scratch_bytes(count, own_count, parameters.accuracy, tree_format(footprint));
  // Each target's row; and with other workers, all the sources and the inbox.
  const std::size_t sources =
      own_count == count ? 0 : (2 * count - own_count) * row_bytes(Column::position, parameters.precision);
  const bool jerks = parameters.integrator == IntegratorKind::hermite;
  const std::size_t details =
      ((jerks || footprint.softening_levels > 1 ? 1 : 0) + (footprint.extended ? (jerks ? 2 : 1) : 0)) *
      count * row_bytes(Column::velocity, parameters.precision);
  return state + own_count * sizeof(cl_uint) + sources + details +
         DirectSum::scratch_bytes(count, parameters.precision) * (jerks ? 2 : 1);
}

Balancer balancer_for(std::size_t count, const Footprint& footprint, const WorkerList& roster) {
  std::vector<Balancer::Member> members;
  for (const WorkerInfo& seat : roster) members.push_back(member_for(count, footprint, roster, seat));
  return Balancer(members);
}

void check_picture_memory(int width, int height, std::span<const WorkerReport> workers,
                          std::span<const DeviceInfo> devices) {
  // The pyramid's sums are the largest buffer. Then come its floats, the image and the layer.
  const std::size_t pixels = static_cast<std::size_t>(width) * static_cast<std::size_t>(height);
  std::map<std::size_t, std::size_t> needed;
  for (const WorkerReport& worker : workers) {
    const DeviceInfo& device = devices[worker.device];
    if (worker.count == 0) continue;
    needed[worker.device] += worker.device_bytes + 60 * pixels;
    if (33 * pixels > device.max_allocation_bytes || needed[worker.device] > device.memory_bytes)
      throw InputError(
          fmt::format("a picture of {} by {} does not fit on device {} ({}); choose a smaller size", width,
                      height, device.index, device.name));
  }
}

void check_memory(std::size_t count, const Footprint& footprint, const WorkerPlan& plan,
                  std::span<const DeviceInfo> devices, Cluster& cluster) {
  const Parameters& parameters = footprint.parameters;
  const WorkerList roster = gather_workers(plan, devices, cluster);
  const Partition partition = first_partition(count, footprint, roster);
  // Each worker has its side of the direct solver's exchange on the host.
  const std::size_t exchange = roster.size() > 1 && parameters.solver == SolverKind::direct
                                   ? plan.devices.size() * row_bytes(Column::position, parameters.precision)
                                   : 0;
  std::size_t host = count * (host_bytes_per_particle(footprint, cluster.leads()) + exchange);
  // A limit on addresses is each process's own, but the machine's processes share its memory and their
  // cgroup.
  const std::size_t of_others =
      (cluster.local_place().size - 1) * count * (host_bytes_per_particle(footprint, false) + exchange);

  std::set<std::size_t> seen;
  for (const WorkerInfo& seat : roster) {
    if (seat.rank != cluster.place().rank || !seen.insert(seat.hardware).second) continue;
    std::size_t needed = 0;
    std::size_t most = 0;
    for (std::size_t worker = 0; worker < roster.size(); ++worker) {
      if (roster[worker].hardware != seat.hardware) continue;
      needed += worker_bytes(count, partition[worker].count, footprint);
      most = std::max(most, partition[worker].count);
    }
    if (most == 0) continue;
    const std::string name = fmt::format("on device {} ({})", seat.device, devices[seat.device].name);
    require(count, needed, seat.memory_bytes, name + ", which has");
    require(count, largest_buffer(count, most, footprint), seat.max_allocation_bytes,
            "in one buffer " + name + ", which allows");
    if (devices[seat.device].host_memory) host += needed;
  }
  for (const auto& [needed, limit] :
       {std::pair{host, memory_limit()}, {host + of_others, shared_memory_limit()}})
    require(count, needed, limit.bytes, fmt::format("of the host's memory, and {}", limit.words));
}

}  // namespace polyglow
