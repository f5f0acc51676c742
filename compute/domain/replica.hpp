#pragma once

#include "compute/domain/borders.hpp"
#include "compute/tree/tree.hpp"

namespace polyglow {

/// A worker's copy of all the particles of a small system, in Morton order. With it, each worker builds the
/// whole tree and walks only its own domain. That repeats the build, but needs one round where a locally
/// essential tree needs four. The device outlives it.
class Replica {
 public:
  Replica(const Device& device, const TreeFormat& format);

  /// Whether a replica is the quicker way for this device, when `members` workers share `count` particles.
  static bool suits(const DeviceInfo& device, const TreeFormat& format, std::size_t count,
                    std::size_t members);

  /// One round, after the sort, which also moves the borders. Sends the domain's particles to all, and fills
  /// the tree's particles and places. Returns false on every member if any passes false for `active`.
  bool gather(bool active, const Shard& state, const MortonSort& sort, const Domain& domain, Borders& borders,
              Tree& tree, DeviceExchange& exchange);

  /// All the sorted keys. Each ends in its own place.
  [[nodiscard]] const cl::Buffer& keys() const { return keys_.get(); }
  /// A float for each place: the size of that particle's last acceleration.
  [[nodiscard]] const cl::Buffer& acceleration_sizes() const { return acceleration_sizes_.get(); }

 private:
  const Device& device_;
  TreeFormat format_;
  cl::Program program_;
  cl::Kernel pack_domain_;
  cl::Kernel unpack_domain_;
  GrowingBuffer keys_;
  GrowingBuffer acceleration_sizes_;
};

}  // namespace polyglow
