#include "compute/gravity/morton_sort.hpp"

#include "compute/gravity/launch_pacer.hpp"
#include "kernels/constants.h"

namespace polyglow {

MortonSort::MortonSort(const Device& device)
    : device_(device),
      program_(device.build("sort.cl", Precision::fp32)),
      sort_tiles_(program_, "sort_tiles"),
      divide_runs_(program_, "divide_runs"),
      merge_runs_(program_, "merge_runs") {}

bool MortonSort::sort(const cl::Buffer& sources, std::size_t count, Interlude& interlude) {
  const std::size_t tiles = divide_up(count, SORT_TILE);
  const Grid grid{.width = tiles * SORT_GROUP_SIZE, .group = SORT_GROUP_SIZE};
  keys_.reserve(device_, count * sizeof(cl_uint4));
  spare_.reserve(device_, count * sizeof(cl_uint4));
  const cl::Buffer& divisions = divisions_.reserve(device_, tiles * sizeof(cl_uint));
  const auto pass = [&](const std::function<void()>& enqueue) {
    return launch_whole(interlude, device_, "sort", 100 * static_cast<double>(count), enqueue);
  };

  if (!pass([&] { device_.launch(sort_tiles_, grid, sources, count, keys()); })) return false;
  for (std::size_t run = SORT_TILE; run < count; run *= 2) {
    if (!pass([&] {
          device_.launch(divide_runs_, {tiles}, keys(), count, run, divisions);
          device_.launch(merge_runs_, grid, keys(), count, run, divisions, spare());
        })) {
      return false;
    }
    std::swap(keys_, spare_);
  }
  return true;
}

}  // namespace polyglow
