#pragma once

#include "compute/comm/device_exchange.hpp"
#include "compute/domain/partition.hpp"
#include "compute/domain/row_layout.hpp"
#include "compute/particles/shard.hpp"
#include "compute/tree/morton_key.hpp"
#include "compute/tree/tree.hpp"

namespace polyglow {

/// Domain decomposition along the Morton curve: keeps each worker's particles one contiguous range of keys,
/// its domain. Only the worker's thread may use it, and the device must outlive it.
///
/// The borders between domains are keys. Each step sets them for the next, at the particles that divide the
/// system into the wanted shares.
class Migration {
 public:
  Migration(const Device& device, const RowLayout& layout);

  /// Sets the borders from a sample of the host's state, and uploads the rows of this member's domain.
  Shard load(const HostState& state, const Partition& partition, std::size_t self);
  /// Makes the next steps move the borders to other shares. Returns false, and changes nothing, if so many
  /// rows would move at once that they might not fit.
  bool shift_borders(const Partition& partition);

  /// Collective. Sends a copy of each row whose predicted position is in another domain to that domain's
  /// worker, and appends the incoming rows. Returns false, on every member, if any member has abandoned the
  /// step.
  bool migrate(Shard& state, const MortonSort& sort, DeviceExchange& exchange, LaunchScheduler& scheduler);
  /// Collective, after the sort. Replaces the keys of the rows that left by those of the nearest particles
  /// beyond each end of the domain. These margins are appended as incoming rows too, and decide where the
  /// first and last leaves end. `active` is false on a member that has abandoned the step.
  std::optional<SortedRange> add_margins(bool active, Shard& state, MortonSort& sort,
                                         DeviceExchange& exchange);
  /// Once the step is committed, keeps the rows of the tree's own leaves and drops all others.
  void keep_own_rows(Shard& state, const Tree& tree);

 private:
  template <typename... Arguments>
  void launch(cl::Kernel& kernel, std::size_t items, const Shard& state, const Arguments&... arguments);
  void find_leavers(const Shard& state, DeviceExchange& exchange, std::span<const cl_uint> counters,
                    std::size_t packed);
  std::vector<Quad> pack_ends(const Shard& state, const MortonSort& sort, Share kept,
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
