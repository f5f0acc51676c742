#include "compute/gravity/device_state.hpp"

#include <algorithm>

#include "kernels/constants.h"

namespace polyglow {

DeviceState::DeviceState(const Device& device, Precision precision, std::size_t count)
    : device_(device), precision_(precision), count_(count), rows_(count) {
  add_guests(0);
  const std::size_t tiled = round_up(std::max<std::size_t>(count, 1), SOURCE_TILE);
  const auto clear = [&](GrowingBuffer& buffer, std::size_t bytes) {
    device.fill(buffer.reserve(device, bytes), cl_uint{0}, 0, bytes);
  };
  clear(next_positions_, tiled * row_bytes(Column::position, precision));
  clear(next_smoothing_, tiled * sizeof(float));
}

DeviceState::DeviceState(const Device& device, const State& state, Share share)
    : DeviceState(device, state.precision(), share.count) {
  for (const Column column : all_columns) write(column, 0, count_, state.row(column, share.first));
}

DeviceState::DeviceState(const Device& device, const State& state, std::span<const std::uint32_t> rows)
    : DeviceState(device, state.precision(), rows.size()) {
  constexpr std::size_t batch = 1U << 18U;
  for (const Column column : all_columns) {
    const std::size_t bytes = row_bytes(column, precision_);
    const std::byte* all = state.row(column, 0);
    std::vector<std::byte> gathered(std::min(batch, count_) * bytes);
    for (std::size_t first = 0; first < count_; first += batch) {
      const std::size_t count = std::min(batch, count_ - first);
      for (std::size_t i = 0; i < count; ++i)
        std::copy_n(all + rows[first + i] * bytes, bytes, &gathered[i * bytes]);
      write(column, first, count, gathered.data());
    }
  }
}

void DeviceState::write(Column column, std::size_t first, std::size_t count, const std::byte* rows) {
  const std::size_t bytes = row_bytes(column, precision_);
  device_.write((*this)[column], first * bytes, count * bytes, rows);
}

std::size_t DeviceState::add_guests(std::size_t guests) {
  rows_ += guests;
  for (const Column column : all_columns) {
    columns_.at(static_cast<std::size_t>(column)).extend(device_, rows_ * row_bytes(column, precision_));
  }
  next_positions_.extend(device_, rows_ * row_bytes(Column::position, precision_));
  strengths_.extend(device_, rows_ * sizeof(float));
  next_forces_.reserve(device_, rows_ * row_bytes(Column::force, precision_));
  next_smoothing_.reserve(device_, rows_ * sizeof(float));
  return rows_ - guests;
}

void DeviceState::download(State& state, std::size_t first) const {
  for (const Column column : all_columns) {
    device_.read((*this)[column], 0, count_ * row_bytes(column, precision_), state.row(column, first));
  }
}

std::size_t DeviceState::bytes_per_row(Precision precision) {
  std::size_t bytes = 2 * row_bytes(Column::position, precision) + 2 * sizeof(float);
  for (const Column column : all_columns) bytes += row_bytes(column, precision);
  return bytes * 17 / 16;
}

}  // namespace polyglow
