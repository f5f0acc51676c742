#pragma once

#include <cstddef>

namespace polyglow {

/// A range of consecutive rows of a table or a buffer.
struct Share {
  std::size_t first = 0;
  std::size_t count = 0;

  [[nodiscard]] std::size_t end() const { return first + count; }
  bool operator==(const Share&) const = default;
};

}  // namespace polyglow
