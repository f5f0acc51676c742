#include "compute/tree/prefix_sum.hpp"

#include "kernels/common/constants.h"

namespace polyglow {

PrefixSum::PrefixSum(const Device& device)
    : device_(device),
      program_(device.build("scan.cl", Precision::fp32)),
      sum_chunks_(program_, "sum_chunks"),
      scan_chunks_(program_, "scan_chunks"),
      scan_few_(program_, "scan_few") {}

std::size_t PrefixSum::bytes(std::size_t count) {
  return round_up(count, SCAN_CHUNK) * sizeof(cl_uint);
}

void PrefixSum::scan(const cl::Buffer& values, std::size_t count, std::size_t depth) {
  const std::size_t chunks = divide_up(count, SCAN_CHUNK);
  if (chunks <= SCAN_GROUP_SIZE)
    return device_.launch(scan_few_, {.width = chunks, .group = SCAN_GROUP_SIZE}, values, count);
  const cl::Buffer& sums = sums_.at(depth).reserve(device_, bytes(chunks));
  device_.launch(sum_chunks_, {chunks}, values, count, sums);
  scan(sums, chunks, depth + 1);
  device_.launch(scan_chunks_, {chunks}, values, count, sums);
}

}  // namespace polyglow
