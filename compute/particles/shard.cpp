#include "compute/particles/shard.hpp"

#include <algorithm>

#include "kernels/common/constants.h"

namespace polyglow {

Shard::Shard(const Device& device, Precision precision, std::size_t count, std::vector<Column> present)
    : device_(device), precision_(precision), count_(count), rows_(count), present_(std::move(present)) {
  add_incoming(0);
  const std::size_t tiled = round_up(std::max<std::size_t>(count, 1), SOURCE_TILE);
  const auto clear = [&](GrowingBuffer& buffer, std::size_t bytes) {
    device.fill(buffer.reserve(device, bytes), cl_uint{0}, 0, bytes);
  };
  clear(next_positions_, tiled * row_bytes(Column::position, precision));
  if (extended()) clear(next_position_residues_, tiled * row_bytes(Column::position_residue, precision));
  clear(next_smoothing_, tiled * sizeof(float));
}

Shard::Shard(const Device& device, const HostState& state, Share share)
    : Shard(device, state.precision(), share.count, state.columns()) {
  for (const Column column : present_) write(column, 0, count_, state.row(column, share.first));
}

Shard::Shard(const Device& device, const HostState& state, std::span<const std::uint32_t> rows)
    : Shard(device, state.precision(), rows.size(), state.columns()) {
  constexpr std::size_t batch = 1U << 18U;
  for (const Column column : present_) {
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

void Shard::write(Column column, std::size_t first, std::size_t count, const std::byte* rows) {
  const std::size_t bytes = row_bytes(column, precision_);
  device_.write((*this)[column], first * bytes, count * bytes, rows);
}

std::size_t Shard::add_incoming(std::size_t incoming) {
  rows_ += incoming;
  const auto bytes_of = [&](Column column) {
    return has(column) ? rows_ * row_bytes(column, precision_) : 0;
  };
  for (std::size_t column = 0; column < column_count; ++column)
    columns_.at(column).extend(device_, bytes_of(static_cast<Column>(column)));
  next_velocities_.reserve(device_, bytes_of(Column::jerk));
  next_velocity_residues_.reserve(device_, extended() ? bytes_of(Column::jerk) : 0);
  next_position_residues_.extend(device_, bytes_of(Column::position_residue));
  next_jerks_.reserve(device_, bytes_of(Column::jerk));
  next_positions_.extend(device_, rows_ * row_bytes(Column::position, precision_));
  acceleration_sizes_.extend(device_, rows_ * sizeof(float));
  next_forces_.reserve(device_, rows_ * row_bytes(Column::force, precision_));
  next_smoothing_.reserve(device_, rows_ * sizeof(float));
  return rows_ - incoming;
}

void Shard::reserve_next_velocities() {
  next_velocities_.reserve(device_, rows_ * row_bytes(Column::velocity, precision_));
  if (extended())
    next_velocity_residues_.reserve(device_, rows_ * row_bytes(Column::velocity_residue, precision_));
}

void Shard::stand_still() {
  keep(count_);
  const auto copy = [&](Column column, const GrowingBuffer& next) {
    if (has(column)) device_.copy((*this)[column], next.get(), count_ * row_bytes(column, precision_));
  };
  copy(Column::position, next_positions_);
  copy(Column::position_residue, next_position_residues_);
  if (!has(Column::jerk)) return;
  copy(Column::velocity, next_velocities_);
  copy(Column::velocity_residue, next_velocity_residues_);
}

void Shard::take_next() {
  const auto own = [&](Column column) -> GrowingBuffer& { return columns_.at(index_of(column)); };
  // The next positions keep their padding.
  device_.copy(next_positions(), own(Column::position).get(),
               count_ * row_bytes(Column::position, precision_));
  own(Column::velocity).swap(next_velocities_);
  own(Column::force).swap(next_forces_);
  if (!extended()) return;
  device_.copy(next_position_residues(), own(Column::position_residue).get(),
               count_ * row_bytes(Column::position_residue, precision_));
  own(Column::velocity_residue).swap(next_velocity_residues_);
}

Shard Shard::columns_like() const {
  return {device_, precision_, 0, present_};
}

void Shard::swap_step_buffers(Shard& other) {
  for (GrowingBuffer Shard::*buffer :
       {&Shard::next_velocities_, &Shard::next_jerks_, &Shard::next_positions_,
        &Shard::next_position_residues_, &Shard::next_velocity_residues_, &Shard::next_forces_,
        &Shard::next_smoothing_, &Shard::acceleration_sizes_})
    (this->*buffer).swap(other.*buffer);
}

void Shard::assign(const Shard& other) {
  keep(other.count_);
  add_incoming(0);
  for (const Column column : present_)
    device_.copy(other[column], (*this)[column], count_ * row_bytes(column, precision_));
}

void Shard::swap_columns(Shard& other) {
  for (std::size_t column = 0; column < column_count; ++column)
    columns_.at(column).swap(other.columns_.at(column));
  std::swap(count_, other.count_);
  other.keep(other.count_);
  keep(count_);
  add_incoming(0);
}

void Shard::download(HostState& state, std::size_t first) const {
  for (const Column column : present_) {
    device_.read((*this)[column], 0, count_ * row_bytes(column, precision_), state.row(column, first));
  }
}

std::size_t Shard::bytes_per_row(Precision precision) {
  std::size_t bytes = 2 * row_bytes(Column::position, precision) + 2 * sizeof(float);
  for (const ColumnInfo& info : column_table) {
    if (info.need == ColumnInfo::Need::nothing) bytes += row_bytes(info.column, precision);
  }
  return bytes * 17 / 16;
}

}  // namespace polyglow
