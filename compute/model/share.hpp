#pragma once

#include <algorithm>
#include <cstddef>

namespace polyglow {

/// A range of consecutive rows of a table or a buffer.
struct Share {
  std::size_t first = 0;
  std::size_t count = 0;

  [[nodiscard]] std::size_t end() const { return first + count; }
  [[nodiscard]] bool holds(std::size_t row) const { return row >= first && row < end(); }
  /// Returns the rows that are in both, which may be none.
  [[nodiscard]] Share common_with(Share other) const {
    const std::size_t start = std::max(first, other.first);
    return {start, std::max(std::min(end(), other.end()), start) - start};
  }
  bool operator==(const Share&) const = default;
};

}  // namespace polyglow
