#pragma once

#include <span>

#include "compute/device/growing_buffer.hpp"
#include "compute/model/share.hpp"
#include "compute/particles/host_state.hpp"

namespace polyglow {

/// One worker's rows of the state, on its device, which outlives it.
///
/// During a step, guests follow the worker's own rows: particles that may be its own once the step is
/// committed.
class Shard {
 public:
  Shard(const Device& device, const HostState& state, Share share);
  /// With these rows of the host's state.
  Shard(const Device& device, const HostState& state, std::span<const std::uint32_t> rows);

  [[nodiscard]] std::size_t count() const { return count_; }
  /// With the guests.
  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] Precision precision() const { return precision_; }
  [[nodiscard]] bool has(Column column) const { return std::ranges::count(present_, column) > 0; }
  [[nodiscard]] bool extended() const { return has(Column::position_residue); }
  /// A column that it lacks is a buffer with no rows.
  [[nodiscard]] const cl::Buffer& operator[](Column column) const {
    return columns_.at(static_cast<std::size_t>(column)).get();
  }

  // For the step in progress.

  /// Until there are guests, massless rows follow to a whole tile.
  [[nodiscard]] const cl::Buffer& next_positions() const { return next_positions_.get(); }
  [[nodiscard]] const cl::Buffer& next_forces() const { return next_forces_.get(); }
  /// These have rows only with jerks; the velocities also once they are reserved.
  [[nodiscard]] const cl::Buffer& next_velocities() const { return next_velocities_.get(); }
  [[nodiscard]] const cl::Buffer& next_jerks() const { return next_jerks_.get(); }
  void reserve_next_velocities();
  /// Those of the next positions and velocities, in an extended state.
  [[nodiscard]] const cl::Buffer& next_position_residues() const { return next_position_residues_.get(); }
  [[nodiscard]] const cl::Buffer& next_velocity_residues() const { return next_velocity_residues_.get(); }
  [[nodiscard]] const cl::Buffer& next_smoothing() const { return next_smoothing_.get(); }
  /// A float a row: the size of its last acceleration.
  [[nodiscard]] const cl::Buffer& strengths() const { return strengths_.get(); }

  /// Makes room for more guests, and returns the row of the first.
  std::size_t add_incoming(std::size_t incoming);
  /// The first `count` rows are the worker's own from now on, and there are no guests.
  void keep(std::size_t count) { rows_ = count_ = count; }

  /// Enqueues setting the next positions, and with jerks the next velocities, to its own. There are then no
  /// guests.
  void stand_still();
  /// Enqueues making the next positions, velocities and forces its own.
  void take_next();

  /// One with the same columns and as many rows, whose contents are not set.
  [[nodiscard]] Shard empty_like() const { return {device_, precision_, count_, present_}; }
  /// Enqueues copying such a state's own rows.
  void assign(const Shard& other);
  /// Trades the columns, and their counts, with such a state.
  void swap_columns(Shard& other);

  /// Copies the worker's own rows to the host's state, from row `first`.
  void download(HostState& state, std::size_t first) const;

  /// About how much device memory it takes for each row.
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
  GrowingBuffer strengths_;
};

}  // namespace polyglow
