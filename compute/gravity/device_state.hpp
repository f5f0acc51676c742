#pragma once

#include "compute/device/device.hpp"
#include "compute/domain/partition.hpp"
#include "compute/gravity/state.hpp"

namespace polyglow {

/// One share of the state, on its device. The device outlives it.
class DeviceState {
 public:
  DeviceState(const Device& device, const State& state, Share share);

  [[nodiscard]] Share share() const { return share_; }
  [[nodiscard]] const cl::Buffer& operator[](Column column) const {
    return columns_.at(static_cast<std::size_t>(column));
  }
  /// Where a solver puts the results of the step in progress.
  [[nodiscard]] const cl::Buffer& next_forces() const { return next_forces_; }
  [[nodiscard]] const cl::Buffer& next_smoothing() const { return next_smoothing_; }
  /// The row of each particle in the whole state, as `uint`.
  [[nodiscard]] const cl::Buffer& rows() const { return rows_; }

  /// Copies the share's rows of one column back.
  void download(State& state, Column column) const;

 private:
  const Device& device_;
  Share share_;
  std::array<cl::Buffer, all_columns.size()> columns_;
  cl::Buffer next_forces_;
  cl::Buffer next_smoothing_;
  cl::Buffer rows_;
};

}  // namespace polyglow
