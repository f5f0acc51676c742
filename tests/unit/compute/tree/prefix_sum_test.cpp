// The device's prefix sum, against the standard library's.
#include "compute/tree/prefix_sum.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "kernels/common/constants.h"

namespace polyglow {
namespace {

TEST(PrefixSum, MatchesTheHostsAroundTheEdgesOfChunksAtEveryDepth) {
  ProgramCache programs;
  const Device device(list_devices().front(), programs);
  PrefixSum prefix_sum(device);
  constexpr std::size_t chunk = SCAN_CHUNK;
  std::vector<std::size_t> counts{0, 1, 3, 4, 5};
  for (const std::size_t edge : {chunk * chunk * chunk, chunk, chunk * chunk, 2 * chunk})
    counts.insert(counts.end(), {edge - 1, edge, edge + 1});

  for (const std::size_t count : counts) {
    // The values use all 32 bits, so the sums wrap around. Those beyond the count must have no effect.
    std::mt19937 random(static_cast<unsigned>(count));
    std::vector<cl_uint> values(PrefixSum::bytes(count) / sizeof(cl_uint));
    for (cl_uint& value : values) value = static_cast<cl_uint>(random());
    const cl::Buffer buffer = device.upload(values);
    prefix_sum.enqueue(buffer, count);

    values.resize(count);
    std::inclusive_scan(values.begin(), values.end(), values.begin());
    EXPECT_EQ(device.read_all<cl_uint>(buffer, count), values) << count << " values";
  }
}

}  // namespace
}  // namespace polyglow
