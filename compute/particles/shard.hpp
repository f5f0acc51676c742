#pragma once

#include <span>

#include "compute/device/growing_buffer.hpp"
#include "compute/model/share.hpp"
#include "compute/particles/host_state.hpp"

namespace polyglow {

/// One worker's rows of the state, on its device. Only the worker's thread may use it, and the device must
/// outlive it.
///
/// During a step, incoming particles follow the worker's own rows. They are copies from other workers, some
/// of which become its own when the step is committed.
class Shard {
 public:
  Shard(const Device& device, const HostState& state, Share share);
  /// Uploads the listed rows of the host's state.
  Shard(const Device& device, const HostState& state, std::span<const std::uint32_t> rows);

  [[nodiscard]] std::size_t count() const { return count_; }
  /// The number of rows, with the incoming ones included.
  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] Precision precision() const { return precision_; }
  [[nodiscard]] bool has(Column column) const { return std::ranges::count(present_, column) > 0; }
  [[nodiscard]] bool extended() const { return has(Column::position_residue); }
  /// Returns the buffer of a column. One that the state lacks is a buffer with no rows.
  [[nodiscard]] const cl::Buffer& operator[](Column column) const {
    return columns_.at(index_of(column)).get();
  }

  // These buffers hold the step in progress, which becomes the state only when it is committed.

  /// The predicted positions. Until there are incoming rows, massless rows pad them to a whole tile.
  [[nodiscard]] const cl::Buffer& next_positions() const { return next_positions_.get(); }
  [[nodiscard]] const cl::Buffer& next_forces() const { return next_forces_.get(); }
  /// The predicted velocities and the new jerks have rows only in a state with jerks.
  /// reserve_next_velocities() makes room for the velocities in any state.
  [[nodiscard]] const cl::Buffer& next_velocities() const { return next_velocities_.get(); }
  [[nodiscard]] const cl::Buffer& next_jerks() const { return next_jerks_.get(); }
  void reserve_next_velocities();
  /// Exchanges the memory of the next forces for other memory, which must be large enough when they are next
  /// used.
  void swap_next_forces(GrowingBuffer& other) { next_forces_.swap(other); }
  /// The residues of the predicted positions and velocities, in an extended state.
  [[nodiscard]] const cl::Buffer& next_position_residues() const { return next_position_residues_.get(); }
  [[nodiscard]] const cl::Buffer& next_velocity_residues() const { return next_velocity_residues_.get(); }
  [[nodiscard]] const cl::Buffer& next_smoothing() const { return next_smoothing_.get(); }
  /// One float for each row: the size of the particle's last acceleration.
  [[nodiscard]] const cl::Buffer& acceleration_sizes() const { return acceleration_sizes_.get(); }

  /// Makes room for more incoming rows, and returns the number of the first.
  std::size_t add_incoming(std::size_t incoming);
  /// Makes the first `count` rows the worker's own, and drops all others.
  void keep(std::size_t count) { rows_ = count_ = count; }

  /// Drops any incoming rows, and enqueues a prediction in which nothing has moved, so that forces can be
  /// found at the present positions.
  void stand_still();
  /// Enqueues making the predicted positions and velocities, and the new forces, those of the state.
  void take_next();

  /// Returns a shard with the same columns and as many rows, whose contents are not set.
  [[nodiscard]] Shard empty_like() const { return {device_, precision_, count_, present_}; }
  /// Returns a shard with the same columns and no rows.
  [[nodiscard]] Shard columns_like() const;
  /// Swaps the buffers for the step in progress with another shard that has the same columns.
  void swap_step_buffers(Shard& other);
  /// Enqueues copying the own rows of another shard with the same columns.
  void assign(const Shard& other);
  /// Swaps the columns and the counts with another shard that has the same columns. Only this one is left
  /// with room for a step.
  void swap_columns(Shard& other);

  /// Copies the worker's own rows to the host's state, from row `first`.
  void download(HostState& state, std::size_t first) const;
  /// These two copy one whole column.
  void download(Column column, std::span<std::byte> rows) const {
    device_.read((*this)[column], 0, rows.size(), rows.data());
  }
  void upload(Column column, std::span<const std::byte> rows) { write(column, 0, count_, rows.data()); }

  /// About how much device memory each row takes in a state with no optional column.
  static std::size_t bytes_per_row(Precision precision);

 private:
  Shard(const Device& device, Precision precision, std::size_t count, std::vector<Column> present);
  void write(Column column, std::size_t first, std::size_t count, const std::byte* rows);

  const Device& device_;
  Precision precision_;
  std::size_t count_;
  std::size_t rows_;
  std::vector<Column> present_;
  std::array<GrowingBuffer, column_count> columns_;
  GrowingBuffer next_velocities_;
  GrowingBuffer next_jerks_;
  GrowingBuffer next_positions_;
  GrowingBuffer next_position_residues_;
  GrowingBuffer next_velocity_residues_;
  GrowingBuffer next_forces_;
  GrowingBuffer next_smoothing_;
  GrowingBuffer acceleration_sizes_;
};

}  // namespace polyglow
