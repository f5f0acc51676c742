#include "compute/model/run/columns.hpp"

namespace polyglow {

std::vector<Column> columns_for(const Parameters& parameters, bool extended, bool wide_indices) {
  const auto met = [&](ColumnInfo::Need need) {
    switch (need) {
      case ColumnInfo::Need::jerks:
        return traits_of(parameters.integrator).jerks;
      case ColumnInfo::Need::external_forces:
        return !parameters.external_forces.empty();
      case ColumnInfo::Need::extended_precision:
        return extended;
      case ColumnInfo::Need::wide_indices:
        return wide_indices;
      case ColumnInfo::Need::nothing:
        break;
    }
    return true;
  };
  std::vector<Column> columns;
  for (const ColumnInfo& info : column_table) {
    if (met(info.need)) columns.push_back(info.column);
  }
  return columns;
}

}  // namespace polyglow
