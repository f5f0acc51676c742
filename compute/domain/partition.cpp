#include "compute/domain/partition.hpp"

#include <cmath>
#include <numeric>

namespace polyglow {

Partition split(std::size_t count, std::span<const double> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  Partition partition;
  double running = 0;
  std::size_t first = 0;
  for (const double weight : weights) {
    running += weight;
    const auto end = static_cast<std::size_t>(std::llround(running / total * static_cast<double>(count)));
    partition.push_back({first, end - first});
    first = end;
  }
  return partition;
}

}  // namespace polyglow
