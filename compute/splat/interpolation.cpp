#include "compute/splat/interpolation.hpp"

namespace polyglow {

Interpolation::Interpolation(const Device& device, const HostState& from, const HostState& to, Share share)
    : device_(device), interpolate_(device.build("interpolation.cl", Precision::fp32), "interpolate") {
  for (const HostState* end : {&from, &to}) {
    for (const Column column : {Column::position, Column::velocity, Column::smoothing})
      ends_.push_back(
          device.upload(end->row(column, share.first), share.count * row_bytes(column, Precision::fp32)));
  }
}

void Interpolation::place(const Shard& state, double duration, double phase) {
  device_.launch(interpolate_, {state.count()}, ends_[0], ends_[1], ends_[2], ends_[3], ends_[4], ends_[5],
                 state.count(), static_cast<float>(duration), static_cast<float>(phase),
                 state[Column::position], state[Column::velocity], state[Column::smoothing]);
}

}  // namespace polyglow
