#include "app/engine/workers/placement/memory_budget.hpp"

#include <fmt/format.h>

#include <bit>
#include <map>
#include <numeric>
#include <set>

#include "compute/gravity/solver.hpp"
#include "compute/model/input_error.hpp"
#include "compute/tree/place_numbering.hpp"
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

/// What a row takes on a device, with the predicted values of any optional columns, and the copy on which
/// block steps work.
std::size_t bytes_per_row(const Footprint& footprint) {
  const Precision precision = footprint.parameters.precision;
  const std::size_t further =
      state_bytes(footprint.parameters) - state_bytes(Parameters{.precision = precision});
  const std::size_t residues = state_bytes(footprint) - state_bytes(footprint.parameters);
  return Shard::bytes_per_row(precision) + 3 * further + 2 * residues +
         (footprint.parameters.adaptive() ? state_bytes(footprint) * 17 / 16 : 0);
}

SolverMemory solver_memory(std::size_t count, std::size_t own_count, const Footprint& footprint) {
  const Parameters& parameters = footprint.parameters;
  if (footprint.simulated)
    return solver_for(parameters.solver)
        .memory({parameters, count, own_count, footprint.softening_levels, footprint.extended,
                 footprint.tracers});
  // Playback holds the positions, velocities and smoothing lengths at both ends of an interval.
  const std::size_t vectors = own_count * row_bytes(Column::position, parameters.precision);
  return {.device = 2 * (2 * vectors + own_count * sizeof(float)), .largest_buffer = vectors * 9 / 8};
}

std::size_t largest_buffer(std::size_t count, std::size_t own_count, const Footprint& footprint) {
  return solver_memory(count, own_count, footprint).largest_buffer;
}

/// Returns the most particles that a worker's kernels can number. Domains may exceed their shares a little.
std::size_t most_rows(std::size_t count) {
  const std::size_t reach = PlaceNumbering::reach_for(count);
  return reach == 0 ? count : reach / 8 * 7;
}

std::size_t workers_on(const WorkerList& workers, const WorkerInfo& info) {
  return static_cast<std::size_t>(std::count_if(workers.begin(), workers.end(), [&](const WorkerInfo& other) {
    return other.hardware == info.hardware;
  }));
}

void require(std::size_t count, std::size_t needed, std::size_t at_hand, const std::string& where) {
  if (needed <= at_hand) return;
  const auto gib = [](std::size_t bytes) { return static_cast<double>(bytes) / 0x1p30; };
  throw InputError(fmt::format(
      "{} particles need {:.1f} GiB {} {:.1f} GiB; use fewer particles, or more or larger devices", count,
      gib(needed), where, gib(at_hand)));
}

Balancer::Member member_for(std::size_t count, const Footprint& footprint, const WorkerList& workers,
                            const WorkerInfo& info) {
  const std::size_t sharing = workers_on(workers, info);
  const auto fits = [&](std::size_t held) {
    const std::size_t each = divide_up(held, sharing);
    return each <= most_rows(count) && sharing * worker_bytes(count, each, footprint) <= info.memory_bytes &&
           largest_buffer(count, each, footprint) <= info.max_allocation_bytes;
  };
  std::size_t held = 0;
  for (std::size_t step = std::bit_floor(count); step > 0; step /= 2) {
    if (held + step < count && fits(held + step)) held += step;
  }
  // One particle is left for the rounding of shares.
  const double limit = std::max(static_cast<double>(held) - 1, 0.0) / static_cast<double>(count);
  // Processes on different cores of a CPU are balanced apart, but share its memory.
  const double part =
      static_cast<double>(std::ranges::count(workers, info.processor, &WorkerInfo::processor)) /
      static_cast<double>(sharing);
  return {info.processor, info.nominal_rate, held + 1 == count ? 1 : part * limit, fits(count)};
}

/// Returns the fixed shares, or else the first that balancing would choose. If none fit, the shares follow
/// the memory.
Partition first_partition(std::size_t count, const Footprint& footprint, const WorkerList& workers) {
  std::vector<double> weights = balancer_for(count, footprint, workers).weights();
  const bool fitting = std::accumulate(weights.begin(), weights.end(), 0.0) > 1 - 1e-9;
  for (std::size_t worker = 0; worker < workers.size(); ++worker) {
    const WorkerInfo& info = workers[worker];
    weights[worker] = info.share.value_or(fitting ? weights[worker]
                                                  : static_cast<double>(info.memory_bytes) /
                                                        static_cast<double>(workers_on(workers, info)));
  }
  return split(count, weights);
}

}  // namespace

Footprint footprint_of(const Snapshot& input, const Parameters& parameters, std::size_t levels, bool residues,
                       bool tracers) {
  Footprint footprint(parameters, levels, residues);
  footprint.tracers = tracers;
  // A list of softenings is there once as it came, and once in what is being written.
  footprint.input_bytes = (input.restart ? restart_bytes(footprint) : 0) +
                          (input.softenings.empty() && levels <= 1 ? 0 : 2 * sizeof(double));
  footprint.divided = input.division.has_value();
  return footprint;
}

Footprint playback_footprint() {
  Footprint footprint((Parameters()));
  footprint.simulated = footprint.divided = false;
  return footprint;
}

std::size_t host_bytes_per_particle(const Footprint& footprint) {
  // A run holds the input, the recovery copy and its spare.
  const std::size_t running = sizeof(Particle) + footprint.input_bytes + 2 * state_bytes(footprint);
  // A capture of the state, and the restart and the snapshot that are made from it. Any run may have to write
  // one, to save its work when a device fails.
  const std::size_t checkpoint = state_bytes(footprint) + restart_bytes(footprint) + sizeof(Particle);
  return running + checkpoint;
}

std::size_t worker_bytes(std::size_t count, std::size_t own_count, const Footprint& footprint) {
  if (own_count == 0) return 0;
  return own_count * bytes_per_row(footprint) + solver_memory(count, own_count, footprint).device;
}

Balancer balancer_for(std::size_t count, const Footprint& footprint, const WorkerList& workers) {
  std::vector<Balancer::Member> members;
  for (const WorkerInfo& info : workers) members.push_back(member_for(count, footprint, workers, info));
  return Balancer(members);
}

void check_picture_memory(int width, int height, std::span<const WorkerReport> workers,
                          std::span<const DeviceInfo> devices) {
  // The sums of the image pyramid are the largest buffer. The rest are its floats, the image and the layer.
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
  const WorkerList workers = gather_workers(plan, devices, cluster);
  const Partition partition = first_partition(count, footprint, workers);
  const std::size_t exchange =
      workers.size() > 1 ? plan.devices.size() * solver_memory(count, count, footprint).host_for_exchange : 0;
  // A rank holds its slice of the input, and the rows of its workers.
  std::size_t rows = 0;
  for (std::size_t worker = 0; worker < workers.size(); ++worker)
    rows += workers[worker].rank == cluster.place().rank ? partition[worker].count : 0;
  const std::size_t slice = footprint.divided ? divide_up(count, cluster.place().size) : count;
  const std::size_t of_slice = slice * host_bytes_per_particle(footprint) + exchange;
  std::size_t host = of_slice + (std::max(rows, slice) - slice) * 3 * state_bytes(footprint);
  // A limit on addresses is each process's own, but the machine's processes share its memory and their
  // cgroup.
  const std::size_t of_others = (cluster.local_place().size - 1) * of_slice;
  std::set<std::size_t> seen;
  for (const WorkerInfo& info : workers) {
    if (info.rank != cluster.place().rank || !seen.insert(info.hardware).second) continue;
    std::size_t needed = 0;
    std::size_t most = 0;
    for (std::size_t worker = 0; worker < workers.size(); ++worker) {
      if (workers[worker].hardware != info.hardware) continue;
      needed += worker_bytes(count, partition[worker].count, footprint);
      most = std::max(most, partition[worker].count);
    }
    if (most == 0) continue;
    const std::string name = fmt::format("on device {} ({})", info.device, devices[info.device].name);
    require(count, needed, info.memory_bytes, name + ", which has");
    require(count, largest_buffer(count, most, footprint), info.max_allocation_bytes,
            "in one buffer " + name + ", which allows");
    if (most > most_rows(count)) {
      throw InputError(fmt::format("a worker can hold {} of {} particles, not {}; use more workers",
                                   most_rows(count), count, most));
    }
    if (devices[info.device].host_memory) host += needed;
  }
  // A process numbers its rows with 32 bits, and its share may grow.
  if (std::max(rows, slice) > UINT32_MAX / 2) {
    throw InputError(fmt::format("one process can hold {} particles, not {}; use more MPI ranks",
                                 UINT32_MAX / 2, std::max(rows, slice)));
  }
  for (const auto& [needed, limit] :
       {std::pair{host, memory_limit()}, {host + of_others, shared_memory_limit()}})
    require(count, needed, limit.bytes, fmt::format("of the host's memory, and {}", limit.words));
}

}  // namespace polyglow
