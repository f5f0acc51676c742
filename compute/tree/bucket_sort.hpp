#pragma once

#include "compute/device/readback.hpp"
#include "compute/particles/shard.hpp"
#include "compute/tree/prefix_sum.hpp"
#include "compute/tree/tree_format.hpp"

namespace polyglow {

/// The sample sort of kernels/tree/bucket_sort.cl, which takes its splitters from the last order. The device
/// outlives it.
class BucketSort {
 public:
  BucketSort(const Device& device, const TreeFormat& format);

  /// Whether it has splitters, and has not failed lately.
  [[nodiscard]] bool ready() const { return buckets_ > 0; }
  /// Enqueues sorting the keys of the shard's rows into `sorted`, with a `spare` buffer of the same size.
  /// Returns false if the particles have moved too far, and `sorted` is then meaningless.
  bool try_sort(const Shard& state, const cl::Buffer& sorted, const cl::Buffer& spare);
  /// Call it after every sort, by whichever method.
  void keep_splitters(const Shard& state, const cl::Buffer& sorted);

 private:
  const Device& device_;
  std::size_t key_bytes_;
  cl::Program program_;
  cl::Kernel pick_splitters_;
  cl::Kernel find_buckets_;
  cl::Kernel fill_buckets_;
  cl::Kernel sort_buckets_;
  PrefixSum prefix_sum_;
  GrowingBuffer splitters_;
  GrowingBuffer sizes_;
  cl::Buffer too_large_;
  Readback<cl_uint> readback_;
  std::size_t buckets_ = 0;
  std::size_t pause_ = 0;  ///< It sits out this many sorts. That doubles with each failure in a row.
  std::size_t next_pause_ = 0;
};

}  // namespace polyglow
