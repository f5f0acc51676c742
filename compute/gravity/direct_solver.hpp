#pragma once

#include "compute/device/growing_buffer.hpp"
#include "compute/gravity/kernel_form.hpp"
#include "compute/gravity/launch_pacer.hpp"

namespace polyglow {

/// Sums over all pairs. The sources are cut into segments whose length depends on their count alone. Segments
/// are summed side by side, which fills a large device with a small system, and then added in order.
/// The device outlives it.
class DirectSolver final : public Solver {
 public:
  DirectSolver(const Device& device, const Gravity& gravity, KernelForm form);

  bool evaluate(const ForceRequest& request, Interlude& interlude) override;

  /// The most device memory that it takes.
  static std::size_t scratch_bytes(std::size_t sources, Precision precision);

 private:
  void enqueue(const ForceRequest& request, std::size_t first, std::size_t count);

  const Device& device_;
  Gravity gravity_;
  std::size_t group_size_;
  std::size_t targets_per_item_;
  cl::Kernel accelerations_;
  cl::Kernel with_potential_;
  cl::Kernel sum_;
  GrowingBuffer partials_;
  LaunchPacer pacer_;
};

}  // namespace polyglow
