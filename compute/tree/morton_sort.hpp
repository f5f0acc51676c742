#pragma once

#include "compute/device/growing_buffer.hpp"
#include "compute/device/launch/kernel_form.hpp"
#include "compute/device/launch/launch_scheduler.hpp"
#include "compute/particles/shard.hpp"
#include "compute/tree/morton_key.hpp"
#include "compute/tree/tree_format.hpp"

namespace polyglow {

/// Sorts particles along the Morton curve of kernels/tree/morton.h, with ties in input order. The device
/// outlives it.
class MortonSort {
 public:
  MortonSort(const Device& device, const TreeFormat& format, KernelForm form);

  /// By the next positions, guests too. Returns false if abandoned.
  bool sort(const Shard& state, LaunchScheduler& scheduler);
  /// Keeps a run of the keys, between some new ones.
  void surround(Share kept, std::span<const MortonKey> before, std::span<const MortonKey> after);

  /// Waits for the queue, and reads one key.
  [[nodiscard]] MortonKey key_at(std::size_t place) const;
  /// End to end, as the device holds them.
  [[nodiscard]] std::vector<cl_uint> packed(std::span<const MortonKey> keys) const;

  /// A Key a particle: the bits of its position, and its row.
  [[nodiscard]] const cl::Buffer& keys() const { return keys_.get(); }
  /// As large as the keys, and free for any use until the next sort.
  [[nodiscard]] const cl::Buffer& spare() const { return spare_.get(); }

 private:
  const Device& device_;
  std::size_t key_bytes_;
  cl::Program program_;
  cl::Kernel sort_tiles_;
  cl::Kernel sort_runs_;  ///< In its place, in the form for a CPU.
  cl::Kernel divide_runs_;
  cl::Kernel merge_runs_;
  std::size_t first_runs_ = 1;
  GrowingBuffer keys_;
  GrowingBuffer spare_;
  GrowingBuffer divisions_;
};

}  // namespace polyglow
