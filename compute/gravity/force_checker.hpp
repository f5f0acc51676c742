#pragma once

#include <span>

#include "compute/gravity/device_state.hpp"
#include "compute/gravity/direct_solver.hpp"

namespace polyglow {

/// Checks an approximate solver's forces against direct summation, in fp32. The device outlives it.
class ForceChecker {
 public:
  ForceChecker(const Device& device, const Gravity& gravity, KernelForm form);

  /// For those of `rows` that are in the share, the relative error of the state's acceleration.
  /// `sources` holds the state's positions. Returns nothing if abandoned.
  std::optional<std::vector<double>> errors(const DeviceState& state, const cl::Buffer& sources,
                                            std::size_t source_count, std::span<const std::size_t> rows,
                                            Interlude& interlude);

 private:
  const Device& device_;
  DirectSolver reference_;
  cl::Kernel compare_;
};

}  // namespace polyglow
