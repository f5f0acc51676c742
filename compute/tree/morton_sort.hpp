#pragma once

#include "compute/device/growing_buffer.hpp"
#include "compute/device/launch/kernel_form.hpp"
#include "compute/device/launch/launch_scheduler.hpp"
#include "compute/particles/shard.hpp"
#include "compute/tree/bucket_sort.hpp"
#include "compute/tree/morton_key.hpp"
#include "compute/tree/tree_format.hpp"

namespace polyglow {

/// Sorts the keys of a shard's particles along the Morton curve of kernels/tree/morton.h, with ties in input
/// order. The particles themselves stay in their rows. The device outlives it.
class MortonSort {
 public:
  MortonSort(const Device& device, const TreeFormat& format, KernelForm form);

  /// Enqueues a first part of sort() that reads only the shard's own rows. It keeps the device busy while the
  /// incoming rows, for which the shard must have made room, are on their way.
  void begin(const Shard& state);

  /// Sorts all the shard's rows, incoming particles included, by their next positions. Returns false if the
  /// scheduler abandons the step.
  bool sort(const Shard& state, LaunchScheduler& scheduler);
  /// Keeps only a run of the sorted keys, and puts new keys before and after it. The result must still be
  /// sorted.
  void surround(Share kept, std::span<const MortonKey> before, std::span<const MortonKey> after);

  /// Lays keys end to end, in the size that the device uses.
  [[nodiscard]] std::vector<cl_uint> packed(std::span<const MortonKey> keys) const;

  /// The sorted keys. Each holds the bits of a particle's position, and its row.
  [[nodiscard]] const cl::Buffer& keys() const { return keys_.get(); }
  /// A buffer as large as the keys, which is free for any use until the next sort.
  [[nodiscard]] const cl::Buffer& spare() const { return spare_.get(); }
  /// Its memory, which may be exchanged between sorts.
  [[nodiscard]] GrowingBuffer& spare_storage() { return spare_; }

 private:
  bool merge_sort(const Shard& state, LaunchScheduler& scheduler);
  void sort_tiles(const Shard& state, Share tiles);

  const Device& device_;
  std::size_t key_bytes_;
  cl::Program program_;
  cl::Kernel sort_tiles_;
  cl::Kernel sort_runs_;  ///< In the CPU form, this replaces sort_tiles_.
  cl::Kernel partition_merges_;
  cl::Kernel merge_runs_;
  cl::Kernel merge_by_ranks_;
  std::optional<BucketSort> buckets_;  ///< The GPU form tries this first.
  std::size_t first_runs_ = 1;
  std::size_t begun_tiles_ = 0;
  GrowingBuffer keys_;
  GrowingBuffer spare_;
  GrowingBuffer divisions_;
};

}  // namespace polyglow
