#pragma once

#include "compute/comm/device_exchange.hpp"
#include "compute/domain/partition.hpp"
#include "compute/particles/shard.hpp"
#include "compute/tree/morton_key.hpp"
#include "compute/tree/tree.hpp"

namespace polyglow {

/// Keeps each worker's particles a stretch of the Morton curve: its domain. The device outlives it.
///
/// Borders are keys. Each step sets them for the next, at the particles that divide the system into the
/// shares.
class Migration {
 public:
  Migration(const Device& device, bool extended);

  /// Sets the borders from a sample, and takes the rows between this member's.
  Shard load(const HostState& state, const Partition& partition, std::size_t self);
  /// Returns false if so many rows would move at once that they might not fit.
  bool aim(const Partition& partition);

  /// Collective: sends away a copy of each row whose next position is in another domain, and takes in guests.
  /// Returns false, to all, if any member has abandoned the step.
  bool migrate(Shard& state, const MortonSort& sort, DeviceExchange& exchange, LaunchScheduler& scheduler);
  /// Collective, after the sort: replaces the keys of the rows that left by those of the nearest particles
  /// beyond each end of the domain, which become guests too. They decide where the first and last leaves end.
  std::optional<SortedRange> add_margins(bool going, Shard& state, MortonSort& sort,
                                         DeviceExchange& exchange);
  /// Keeps the rows of the tree's own leaves.
  void settle(Shard& state, const Tree& tree);

 private:
  template <typename... Arguments>
  void launch(cl::Kernel& kernel, std::size_t items, const Shard& state, const Arguments&... arguments);
  void find_leavers(const Shard& state, DeviceExchange& exchange, std::span<const cl_uint> counters,
                    std::size_t packed);
  std::vector<Quad> note_ends(const Shard& state, const MortonSort& sort, Share kept,
                              DeviceExchange& exchange);
  void move_borders(const Shard& state, const MortonSort& sort, const SortedRange& sorted_range,
                    DeviceExchange& exchange);

  const Device& device_;
  std::size_t row_quads_;
  cl::Program program_;
  cl::Kernel find_leavers_;
  cl::Kernel pack_ends_;
  cl::Kernel unpack_rows_;
  cl::Kernel plan_moves_;
  cl::Kernel move_rows_;
  Partition partition_;
  std::vector<MortonKey> borders_;  ///< The first key of each member but the first.
  GrowingBuffer border_keys_;
  GrowingBuffer counters_;
  GrowingBuffer moves_;
  std::size_t left_downwards_ = 0;
  std::size_t left_upwards_ = 0;
};

}  // namespace polyglow
