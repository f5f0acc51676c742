#pragma once

#include "app/engine/workers/placement/worker_list.hpp"
#include "app/engine/workers/worker/worker_report.hpp"
#include "compute/domain/balancer.hpp"
#include "compute/model/parameters.hpp"

namespace polyglow {

/// What decides how much memory a particle takes.
struct Footprint {
  /// Until the particles are known, the defaults give the least that they can need.
  Footprint(Parameters given, std::size_t levels = 0, bool residues = false)
      : parameters(std::move(given)), softening_levels(levels), extended(residues) {}

  Parameters parameters;
  std::size_t softening_levels;  ///< This is above 1 if the particles' softenings differ.
  bool extended;
  bool tracers = true;  ///< Some particles are not sources.
  std::size_t input_bytes =
      0;                  ///< What the input holds beyond the particle itself: its softening, or a restart.
  bool simulated = true;  ///< A series that is only played needs no solver.
  bool divided = true;    ///< In a cluster, each rank has only its slice of the input.
};

/// The footprint of a run from this input.
Footprint footprint_of(const Snapshot& input, const Parameters& parameters, std::size_t levels, bool residues,
                       bool tracers);
/// The footprint of a series that is played.
Footprint playback_footprint();

/// What a particle takes on the host of the process whose slice it is in.
std::size_t host_bytes_per_particle(const Footprint& footprint);

/// About how much memory a worker takes on its device, without pictures.
std::size_t worker_bytes(std::size_t count, std::size_t own_count, const Footprint& footprint);

/// Returns a balancer for those workers, which gives no device more than fits on it.
Balancer balancer_for(std::size_t count, const Footprint& footprint, const WorkerList& workers);

/// Collective. Throws InputError, with the memory needed and at hand, unless `count` particles can be shared
/// out so that they fit on every device of the plan and on the host.
void check_memory(std::size_t count, const Footprint& footprint, const WorkerPlan& plan,
                  std::span<const DeviceInfo> devices, Cluster& cluster = single_process());

/// Throws InputError unless these workers have room for a picture of that size as well.
void check_picture_memory(int width, int height, std::span<const WorkerReport> workers,
                          std::span<const DeviceInfo> devices);

}  // namespace polyglow
