// The state of a run is a table with one row for each particle, stored by column in device units. The table
// here describes those columns. It decides which of them a run has, and what loading, migration between
// workers, the recovery copy and checkpoints carry.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "compute/model/parameters.hpp"

namespace polyglow {

enum class Column : std::uint8_t {
  position,  ///< The position, and the mass.
  velocity,  ///< The velocity, and the softening.
  force,     ///< The acceleration and the potential of self-gravity.
  /// The low word of the index in the input; then the component in the low byte, and above it the particle's
  /// block step as kernels/integrate/body.h packs it.
  label,
  smoothing,         ///< A distance to the neighbours, for drawing. It is 0 if the solver gives none.
  jerk,              ///< The time derivative of the acceleration.
  external,          ///< The external acceleration and potential, as they were last measured.
  position_residue,  ///< What rounding took from the position: see kernels/common/extended.h.
  velocity_residue,  ///< What rounding took from the velocity.
  index_high,        ///< The high word of the index in the input.
};

struct ColumnInfo {
  enum class Type : std::uint8_t { real4, uint2, float1, uint1 };
  /// What a run must use to have the column.
  enum class Need : std::uint8_t { nothing, jerks, external_forces, extended_precision, wide_indices };

  Column column;
  std::string_view name;  ///< Kernels that are generated from this table call the buffer so.
  Type type;
  Need need = Need::nothing;
  std::string_view dataset{};  ///< Its name in a checkpoint, which stores only columns of reals or floats. It
                               ///< is empty for one that is not stored.
  bool migrates = true;        ///< A column that is always computed again before it is read need not.
};

/// In the order of Column.
inline constexpr auto column_table = [] {
  using Type = ColumnInfo::Type;
  using Need = ColumnInfo::Need;
  return std::array{
      ColumnInfo{Column::position, "position", Type::real4, Need::nothing, "PositionAndMass"},
      ColumnInfo{Column::velocity, "velocity", Type::real4, Need::nothing, "VelocityAndSoftening"},
      ColumnInfo{Column::force, "force", Type::real4, Need::nothing, "AccelerationAndPotential"},
      ColumnInfo{Column::label, "label", Type::uint2},
      ColumnInfo{Column::smoothing, "smoothing", Type::float1, Need::nothing, "Smoothing"},
      ColumnInfo{Column::jerk, "jerk", Type::real4, Need::jerks, "Jerk"},
      ColumnInfo{Column::external, "external", Type::real4, Need::external_forces, "", false},
      ColumnInfo{Column::position_residue, "position_residue", Type::real4, Need::extended_precision,
                 "PositionResidue"},
      ColumnInfo{Column::velocity_residue, "velocity_residue", Type::real4, Need::extended_precision,
                 "VelocityResidue"},
      ColumnInfo{Column::index_high, "index_high", Type::uint1, Need::wide_indices}};
}();
inline constexpr std::size_t column_count = column_table.size();

constexpr std::size_t index_of(Column column) {
  return static_cast<std::size_t>(column);
}

constexpr const ColumnInfo& info_of(Column column) {
  return column_table.at(index_of(column));
}

/// The size of one particle's value in a column.
constexpr std::size_t row_bytes(Column column, Precision precision) {
  if (info_of(column).type == ColumnInfo::Type::float1) return sizeof(float);
  if (info_of(column).type == ColumnInfo::Type::uint1) return sizeof(std::uint32_t);
  if (info_of(column).type == ColumnInfo::Type::uint2) return 2 * sizeof(std::uint32_t);
  return 4 * (precision == Precision::fp64 ? sizeof(double) : sizeof(float));
}

/// Whether the indices of so many particles need more than 32 bits.
constexpr bool has_wide_indices(std::size_t count) {
  return count > UINT32_MAX;
}

/// The columns of a run with these parameters, in the table's order.
std::vector<Column> columns_for(const Parameters& parameters, bool extended = false,
                                bool wide_indices = false);

}  // namespace polyglow
