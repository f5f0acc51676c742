#pragma once

#include "compute/device/device.hpp"

namespace polyglow {

/// Adds up the integer sums that the work-items of a kernel have each made of some particles. The device
/// outlives it.
class PartialSums {
 public:
  explicit PartialSums(const Device& device)
      : device_(device), add_lists_(device.build("partial_sums.cl", Precision::fp32), "add_lists") {}

  /// The buffer holds so many lists of 64-bit integers, end to end, and is overwritten. This waits for their
  /// sum.
  template <typename Integer>
  void read_total(const cl::Buffer& sums, std::size_t lists, std::span<Integer> total) {
    static_assert(sizeof(Integer) == sizeof(cl_ulong));
    // One work-item for each entry would take too long over thousands of lists.
    const std::size_t parts = std::min<std::size_t>(lists, 128);
    if (parts < lists) device_.launch(add_lists_, {total.size(), parts}, sums, total.size(), lists);
    if (parts > 1) device_.launch(add_lists_, {total.size()}, sums, total.size(), parts);
    device_.read(sums, 0, total.size_bytes(), total.data());
  }

 private:
  const Device& device_;
  cl::Kernel add_lists_;
};

}  // namespace polyglow
