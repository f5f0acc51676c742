// Threads that stand for the ranks of a cluster, for code that needs only a Communicator.
#pragma once

#include "compute/model/snapshot.hpp"

namespace polyglow {

/// Calls `work` on that many threads, each with the communicator of one rank. If any throws, the others'
/// waits end, and the first error is thrown here.
void on_ranks(std::size_t count, const std::function<void(Communicator&)>& work);

}  // namespace polyglow
