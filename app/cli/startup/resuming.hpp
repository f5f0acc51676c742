// Decides whether a run starts from its input or, under --resume, from its checkpoint.
#pragma once

#include "app/setup/input.hpp"
#include "compute/comm/cluster.hpp"

namespace polyglow {

struct RunStart {
  OpenedInput input;
  std::uint64_t first_step = 0;  ///< It is INPUT's step, from which --steps counts.
};

/// Opens the checkpoint if the options say to resume and it follows from INPUT, and otherwise opens INPUT.
/// Every rank must call it. It throws InputError if an output would replace an input.
RunStart open_run_start(const Options& options, Cluster& cluster);

}  // namespace polyglow
