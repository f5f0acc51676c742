// Converts between a caller's arrays and the devices' rows. These passes take longer than a GPU takes for the
// forces, so each is one plain loop.
#pragma once

#include "app/engine/forces/force_problem.hpp"
#include "compute/particles/host_state.hpp"

namespace polyglow {

/// Where the gravity at the wanted points goes. Either may be empty.
struct ForceArrays {
  std::span<double> accelerations;  ///< It has x, y and z for each point in turn.
  std::span<double> potentials;
};

/// Fills a column of positions and masses, with the bits that HostState::place() would give.
void pack_positions(const ForceProblem& problem, const Units& units, Precision precision,
                    std::span<std::byte> rows);

/// Writes the forces of the input indices from `first` on. The rows are in input order, unless `order` has
/// their indices. Throws NotFinite if one has overflowed.
void unpack_forces(std::span<const std::byte> rows, const HostState* order, const Units& units,
                   Precision precision, std::size_t first, const ForceArrays& out);

}  // namespace polyglow
