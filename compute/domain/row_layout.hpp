#pragma once

#include <array>
#include <span>
#include <string>

#include "compute/particles/shard.hpp"

namespace polyglow {

/// How a particle is packed when it is sent to another worker, as the table of columns decides. Migration
/// works in single precision only.
class RowLayout {
 public:
  explicit RowLayout(std::span<const Column> columns);

  /// The size of a packed row, in quads of 16 bytes. Its first quad is the predicted position. In an extended
  /// state, the second is that position's residue.
  [[nodiscard]] std::size_t quads() const { return quads_; }
  [[nodiscard]] bool extended() const { return extended_; }
  /// The macros that kernels/domain/migration.cl needs.
  [[nodiscard]] const std::string& macros() const { return macros_; }

  /// The buffers that the macro COLUMNS declares, in its order.
  static std::array<cl::Buffer, column_count + 3> buffers_of(const Shard& shard);

 private:
  bool extended_;
  std::size_t quads_ = 0;
  std::string macros_;
};

}  // namespace polyglow
