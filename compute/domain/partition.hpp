#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "compute/model/share.hpp"

namespace polyglow {

/// One share for each worker, in order. Together they cover every row once.
using Partition = std::vector<Share>;

/// Splits `count` rows in proportion to `weights`, which are not negative and not all 0.
Partition split(std::size_t count, std::span<const double> weights);

}  // namespace polyglow
