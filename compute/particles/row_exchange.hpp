// Moves rows of the hosts' states between ranks. Both functions are collective, and if one rank runs out of
// memory, all throw.
#pragma once

#include "compute/particles/host_state.hpp"

namespace polyglow {

/// Sends each row to the rank that `rank_of(row)` names. The rows that arrive are in the order of their
/// senders' ranks, and each sender's keep their order.
HostState exchange_rows(const HostState& state, Communicator& ranks,
                        const std::function<std::size_t(std::size_t row)>& rank_of);

/// Returns, on every rank, the rows of all ranks for which `wanted(row)` holds, in the same order.
HostState gather_rows(const HostState& state, Communicator& ranks,
                      const std::function<bool(std::size_t row)>& wanted);

}  // namespace polyglow
