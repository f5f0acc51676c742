#pragma once

#include "compute/domain/partition.hpp"
#include "compute/particles/host_state.hpp"
#include "compute/tree/morton_key.hpp"

namespace polyglow {

/// Which rows of a system each member of an exchange loads. It is the same on all ranks, and making one is
/// collective: each rank gives the rows that it holds.
struct Distribution {
  /// Divides the Morton curve into domains of about those shares.
  static Distribution along_curve(const HostState& state, Partition partition,
                                  Communicator& ranks = one_rank());
  /// Gives each member a range of input indices. The ranks must hold their rows in input order.
  static Distribution in_input_order(const HostState& state, Partition partition,
                                     Communicator& ranks = one_rank());

  Partition partition{};             ///< It has a share for each member, and none is empty.
  std::vector<MortonKey> borders{};  ///< Along the curve, the first key of each member but the first.
  Partition massive{};               ///< In input order, each member's range of the particles with mass.

  /// The number of particles of the whole system.
  [[nodiscard]] std::size_t count() const { return partition.back().end(); }
  [[nodiscard]] std::size_t member_of(const HostState& state, std::size_t row) const;
  [[nodiscard]] std::vector<std::uint32_t> rows_of(const HostState& state, std::size_t member) const;
};

}  // namespace polyglow
