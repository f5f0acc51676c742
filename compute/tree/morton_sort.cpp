#include "compute/tree/morton_sort.hpp"

#include <bit>

#include "compute/device/launch/launch_pacer.hpp"
#include "kernels/common/constants.h"

namespace polyglow {

MortonSort::MortonSort(const Device& device, const TreeFormat& format, KernelForm form)
    : device_(device),
      key_bytes_(format.key_quads() * sizeof(cl_uint4)),
      program_(device.build("sort.cl", Precision::fp32, extended_define(format.extended()))),
      sort_tiles_(program_, "sort_tiles"),
      partition_merges_(program_, "partition_merges"),
      merge_runs_(program_, "merge_runs"),
      merge_by_ranks_(program_, "merge_by_ranks") {
  if (form != KernelForm::cpu) {
    buckets_.emplace(device, format);
    return;
  }
  sort_runs_ = {device.build("sort_cpu.cl", Precision::fp32, extended_define(format.extended())),
                "sort_runs"};
  first_runs_ =
      std::bit_ceil(program_.getInfo<CL_PROGRAM_DEVICES>().front().getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
}

void MortonSort::begin(const Shard& state) {
  if (!buckets_ || buckets_->ready()) return;
  keys_.reserve(device_, state.rows() * key_bytes_);
  begun_tiles_ = state.count() / SORT_TILE;
  sort_tiles(state, {0, begun_tiles_});
  device_.flush();
}

void MortonSort::sort_tiles(const Shard& state, Share tiles) {
  device_.launch(sort_tiles_, {.width = tiles.count * SORT_GROUP_SIZE, .group = SORT_GROUP_SIZE},
                 state.next_positions(), state.next_position_residues(), state[Column::label], state.rows(),
                 tiles.first, keys());
}

bool MortonSort::sort(const Shard& state, LaunchScheduler& scheduler) {
  keys_.reserve(device_, state.rows() * key_bytes_);
  spare_.reserve(device_, state.rows() * key_bytes_);
  bool sorted = false;
  if (buckets_ && buckets_->ready() &&
      !launch_whole(scheduler, device_, "sort", 300 * static_cast<double>(state.rows()),
                    [&] { sorted = buckets_->try_sort(state, keys(), spare()); }))
    return false;
  if (!sorted && !merge_sort(state, scheduler)) return false;
  if (buckets_) buckets_->keep_splitters(state, keys());
  return true;
}

bool MortonSort::merge_sort(const Shard& state, LaunchScheduler& scheduler) {
  const cl::Buffer& positions = state.next_positions();
  const cl::Buffer& residues = state.next_position_residues();
  const cl::Buffer& labels = state[Column::label];
  const std::size_t count = state.rows();
  const std::size_t tiles = divide_up(count, SORT_TILE);
  const std::size_t begun = std::exchange(begun_tiles_, 0);
  const Grid grid{.width = tiles * SORT_GROUP_SIZE, .group = SORT_GROUP_SIZE};
  const cl::Buffer& divisions = divisions_.reserve(device_, tiles * sizeof(cl_uint));
  const auto pass = [&](const std::function<void()>& enqueue) {
    return launch_whole(scheduler, device_, "sort", 100 * static_cast<double>(count), enqueue);
  };

  // A CPU starts with one long run for each core, which leaves few merges.
  const bool long_runs = sort_runs_() != nullptr && count > 0;
  std::size_t run = SORT_TILE * (long_runs ? divide_up(tiles, first_runs_) : 1);
  if (!pass([&] {
        if (!long_runs) return sort_tiles(state, {begun, tiles - begun});
        device_.launch(sort_runs_, {divide_up(count, run), 1, 1}, positions, residues, labels, count, run,
                       keys());
      })) {
    return false;
  }
  // Merging by ranks pays while its extra work takes less time than the launches that it saves.
  const bool by_ranks = !long_runs && static_cast<double>(count) < device_.info().nominal_rate * 1e-7;
  for (; run < count; run *= by_ranks ? SORT_WAYS : 2) {
    if (!pass([&] {
          if (by_ranks) return device_.launch(merge_by_ranks_, {count}, keys(), labels, count, run, spare());
          device_.launch(partition_merges_, {tiles}, keys(), labels, count, run, divisions);
          device_.launch(merge_runs_, grid, keys(), labels, count, run, divisions, spare());
        })) {
      return false;
    }
    keys_.swap(spare_);
  }
  return true;
}

std::vector<cl_uint> MortonSort::packed(std::span<const MortonKey> keys) const {
  std::vector<cl_uint> words;
  for (const MortonKey& key : keys)
    words.insert(words.end(), key.begin(), key.begin() + key_bytes_ / sizeof(cl_uint));
  return words;
}

void MortonSort::surround(Share kept, std::span<const MortonKey> before, std::span<const MortonKey> after) {
  const std::size_t bytes = (before.size() + kept.count + after.size()) * key_bytes_;
  const cl::Buffer& joined = spare_.reserve(device_, bytes);
  const auto put = [&](std::size_t place, const std::vector<cl_uint>& words) {
    device_.enqueue_write(joined, place * key_bytes_, std::as_bytes(std::span(words)));
  };
  put(0, packed(before));
  put(before.size() + kept.count, packed(after));
  device_.copy(keys(), joined, kept.count * key_bytes_, kept.first * key_bytes_, before.size() * key_bytes_);
  keys_.swap(spare_);
  spare_.reserve(device_, bytes);
}

}  // namespace polyglow
