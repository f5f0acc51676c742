#pragma once

#include "compute/domain/borders.hpp"
#include "compute/domain/row_layout.hpp"
#include "compute/tree/tree.hpp"

namespace polyglow {

/// Moves rows between shards, so that each worker's particles stay one contiguous range of the Morton curve:
/// its domain. Only the worker's thread may use it, and the device must outlive it.
class Migration {
 public:
  struct Outcome {
    Domain domain;
    bool unanimous = false;  ///< Every member passed true for `vote`.
  };

  Migration(const Device& device, const RowLayout& layout);

  /// One round. Sends a copy of each row whose predicted position is in another domain to that domain's
  /// worker, appends the incoming rows, and begins the sort. Returns nothing, on every member, if any has
  /// abandoned the step. It is the first round of a step, so it also carries a `vote` on how to go on.
  std::optional<Outcome> migrate(Shard& state, const Borders& borders, MortonSort& sort, bool vote,
                                 DeviceExchange& exchange, LaunchScheduler& scheduler);

  /// One round, after the sort, which also moves the borders. Replaces the keys of the rows that left by
  /// those of the nearest particles beyond each end of the domain. These margins are appended as incoming
  /// rows too, and decide where the first and last leaves end. `active` is false on a member that has
  /// abandoned the step.
  std::optional<SortedRange> add_margins(bool active, Shard& state, MortonSort& sort, const Domain& domain,
                                         Borders& borders, DeviceExchange& exchange);

  /// Once the step is committed, keeps the rows of the tree's own particles and drops all others.
  void keep_own_rows(Shard& state, const Tree& tree);

 private:
  template <typename... Arguments>
  void launch(cl::Kernel& kernel, std::size_t items, const Shard& state, const Arguments&... arguments);
  std::vector<Share> pack_leavers(const Shard& state, std::span<const cl_uint> borders,
                                  DeviceExchange& exchange);

  const Device& device_;
  std::size_t row_quads_;
  cl::Program program_;
  cl::Kernel pack_leavers_;
  cl::Kernel pack_ends_;
  cl::Kernel unpack_rows_;
  cl::Kernel plan_moves_;
  cl::Kernel move_rows_;
  std::vector<std::size_t> room_;  ///< The rows for which the outbox has room, for each member.
  GrowingBuffer border_keys_;
  GrowingBuffer counters_;
  GrowingBuffer moves_;
  Readback<cl_uint2> counted_;
  Readback<Quad> ends_;
};

}  // namespace polyglow
