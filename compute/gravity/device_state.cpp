#include "compute/gravity/device_state.hpp"

#include <numeric>

namespace polyglow {

DeviceState::DeviceState(const Device& device, const State& state, Share share)
    : device_(device),
      share_(share),
      next_forces_(device.allocate(share.count * row_bytes(Column::force, state.precision()))),
      next_smoothing_(device.allocate_zeroed(share.count * sizeof(float))) {
  for (const Column column : all_columns) {
    columns_.at(static_cast<std::size_t>(column)) =
        device.upload(state.row(column, share.first), share.count * row_bytes(column, state.precision()));
  }
  std::vector<cl_uint> rows(share.count);
  std::iota(rows.begin(), rows.end(), static_cast<cl_uint>(share.first));
  rows_ = device.upload(rows.data(), rows.size() * sizeof(cl_uint));
}

void DeviceState::download(State& state, Column column) const {
  if (share_.count == 0) return;
  device_.queue().enqueueReadBuffer((*this)[column], CL_TRUE, 0,
                                    share_.count * row_bytes(column, state.precision()),
                                    state.row(column, share_.first));
}

}  // namespace polyglow
