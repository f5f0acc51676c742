#include "compute/tree/bucket_sort.hpp"

namespace polyglow {

BucketSort::BucketSort(const Device& device, const TreeFormat& format)
    : device_(device),
      key_bytes_(format.key_quads() * sizeof(Quad)),
      program_(device.build("bucket_sort.cl", Precision::fp32, extended_define(format.extended()))),
      pick_splitters_(program_, "pick_splitters"),
      find_buckets_(program_, "find_buckets"),
      fill_buckets_(program_, "fill_buckets"),
      sort_buckets_(program_, "sort_buckets"),
      prefix_sum_(device),
      too_large_(device.allocate(sizeof(cl_uint))),
      readback_(device) {}

bool BucketSort::try_sort(const Shard& state, const cl::Buffer& sorted, const cl::Buffer& spare) {
  const std::size_t buckets = std::exchange(buckets_, 0);
  const std::size_t count = state.rows();
  const cl::Buffer& labels = state[Column::label];
  // Until the last kernel, `sorted` holds where each row goes.
  device_.launch(find_buckets_, {.width = count, .group = 256}, state.next_positions(),
                 state.next_position_residues(), labels, count, splitters_.get(), buckets, sizes_.get(),
                 too_large_, sorted);
  readback_.start(too_large_);
  prefix_sum_.enqueue(sizes_.get(), buckets);
  device_.launch(fill_buckets_, {.width = count, .group = 256}, state.next_positions(),
                 state.next_position_residues(), count, sorted, sizes_.get(), spare);
  device_.launch(sort_buckets_, {.width = buckets * SORT_GROUP_SIZE, .group = SORT_GROUP_SIZE}, spare, labels,
                 sizes_.get(), sorted);
  device_.flush();
  const bool fitted = readback_.value() == 0;
  pause_ = fitted ? 0 : next_pause_;
  next_pause_ = fitted ? 0 : std::min<std::size_t>(2 * next_pause_ + 1, 64);
  return fitted;
}

void BucketSort::keep_splitters(const Shard& state, const cl::Buffer& sorted) {
  if (pause_ > 0) {
    --pause_;
    return;
  }
  buckets_ = divide_up(state.rows(), BUCKET_SIZE);
  device_.launch(pick_splitters_, {buckets_}, sorted, state[Column::label], buckets_,
                 splitters_.reserve(device_, buckets_ * key_bytes_),
                 sizes_.reserve(device_, PrefixSum::bytes(buckets_)), too_large_);
}

}  // namespace polyglow
