// What --resume opens.
#pragma once

#include "app/setup/input.hpp"
#include "compute/comm/cluster.hpp"

namespace polyglow {

struct RunStart {
  OpenedInput input;
  std::uint64_t first_step = 0;  ///< Of INPUT, from which --steps counts.
};

/// Collective. Opens the checkpoint, if the options say to resume and it follows from INPUT; else INPUT.
/// Throws InputError if an output would replace an input.
RunStart open_run_start(const Options& options, Cluster& cluster);

}  // namespace polyglow
