#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace polyglow {

/// A run of rows of the state.
struct Share {
  std::size_t first = 0;
  std::size_t count = 0;

  [[nodiscard]] std::size_t end() const { return first + count; }
  bool operator==(const Share&) const = default;
};

/// One share a worker, in order, covering every row once.
using Partition = std::vector<Share>;

/// Splits `count` rows in proportion to `weights`, which are not negative and not all 0.
Partition split(std::size_t count, std::span<const double> weights);

}  // namespace polyglow
