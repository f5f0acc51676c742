#pragma once

#include "compute/comm/device_exchange.hpp"
#include "compute/device/readback.hpp"
#include "compute/domain/distribution.hpp"
#include "compute/tree/morton_sort.hpp"

namespace polyglow {

/// A worker's domain in one step, once its rows are sorted.
struct Domain {
  Share places;  ///< Its particles' places in the whole system's Morton order.
  Share keys;    ///< The same particles among its sorted keys. The keys on either side are of rows that left.
};

/// The borders between the workers' domains, which are Morton keys. Each step sets them for the next, at the
/// particles that divide the system into the wanted shares. The device must outlive it.
class Borders {
 public:
  /// Starts from the borders at which the rows were loaded.
  Borders(const Device& device, const Distribution& distribution, bool extended);

  /// The first key of each member but the first.
  [[nodiscard]] std::span<const MortonKey> keys() const { return keys_; }
  [[nodiscard]] std::size_t whole_count() const { return partition_.back().end(); }
  /// Makes the next steps move the borders to other shares. Returns false, and changes nothing, if so many
  /// rows would move at once that they might not fit.
  bool shift(const Partition& partition);

  // The next borders need no round of their own. They travel at the start of the notes of another.

  /// Enqueues reading those of the next borders that lie in this worker's domain.
  void find(const Shard& state, const MortonSort& sort, const Domain& domain);
  /// Waits for them, and returns a note with them, followed by `rest`.
  [[nodiscard]] std::vector<Quad> note(std::span<const Quad> rest) const;
  /// Takes the borders from all members' notes, and returns the rest of each.
  std::vector<std::span<const Quad>> adopt(const DeviceExchange& exchange);

 private:
  const Device& device_;
  cl::Kernel read_border_;
  Partition partition_;
  std::vector<MortonKey> keys_;
  cl::Buffer found_;
  Readback<MortonKey> readback_;
};

}  // namespace polyglow
