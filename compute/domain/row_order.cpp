#include "compute/domain/row_order.hpp"

namespace polyglow {

bool RowOrder::renew_if_due(Shard& state, const Tree& tree) {
  if (steps_++ % interval_ != 0) return false;
  const Share own = tree.own_particles();
  const auto reorder = [&](const cl::Buffer& column, std::size_t bytes) {
    device_.launch(move_to_places_, {.width = state.rows(), .group = 256}, column, bytes / sizeof(cl_uint),
                   state.rows(), tree.places(), own.first, own.count, state.next_forces());
    device_.copy(state.next_forces(), column, own.count * bytes);
  };
  for (const ColumnInfo& info : column_table) {
    if (state.has(info.column)) reorder(state[info.column], row_bytes(info.column, Precision::fp32));
  }
  reorder(tree.places(), sizeof(cl_uint));
  state.keep(own.count);
  return true;
}

}  // namespace polyglow
