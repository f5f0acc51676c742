#pragma once

#include "app/engine/workers/placement/worker_list.hpp"
#include "app/engine/workers/worker_report.hpp"
#include "compute/domain/balancer.hpp"
#include "compute/model/parameters.hpp"

namespace polyglow {

/// What sets the memory that a particle takes.
struct Footprint {
  /// Until the particles are known, the least that they can need.
  Footprint(Parameters given, std::size_t levels = 0, bool residues = false)
      : parameters(std::move(given)), softening_levels(levels), extended(residues) {}

  Parameters parameters;
  std::size_t softening_levels;  ///< Above 1 if softenings differ.
  bool extended;
  std::size_t input_bytes = 0;  ///< Beyond the particle itself, in an input that has softenings or a restart.
};

/// Of a run from this input.
Footprint footprint_of(const Snapshot& input, const Parameters& parameters, std::size_t levels,
                       bool residues);

/// What a particle takes on the host, in a process that writes checkpoints or in one that does not.
std::size_t host_bytes_per_particle(const Footprint& footprint, bool writes);

/// About how much memory a worker takes on its device, without pictures.
std::size_t worker_bytes(std::size_t count, std::size_t own_count, const Footprint& footprint);

/// A balancer for those workers, which gives no device more than fits on it.
Balancer balancer_for(std::size_t count, const Footprint& footprint, const WorkerList& roster);

/// Collective. Throws InputError, with the memory needed and at hand, unless `count` particles can be shared
/// out so that they fit on every device of the plan and on the host.
void check_memory(std::size_t count, const Footprint& footprint, const WorkerPlan& plan,
                  std::span<const DeviceInfo> devices, Cluster& cluster = lone_process());

/// Throws InputError unless these workers have room for a picture of that size as well.
void check_picture_memory(int width, int height, std::span<const WorkerReport> workers,
                          std::span<const DeviceInfo> devices);

}  // namespace polyglow
