#pragma once

#include "compute/comm/device_exchange.hpp"
#include "compute/domain/partition.hpp"
#include "compute/gravity/direct/direct_sum.hpp"

namespace polyglow {

/// One worker's copy of all the sources of direct summation, which are the particles with mass, in input
/// order. A worker that is alone and has no tracers uses its shard's own buffers. The device outlives it.
class DirectSources {
 public:
  /// `own` is the worker's rows of the host's state.
  DirectSources(const Device& device, const Gravity& gravity, const HostState& state,
                const Distribution& distribution, std::size_t self, Share own);

  [[nodiscard]] std::size_t count() const { return shares_.back().end(); }
  /// Each member's run of the sources.
  [[nodiscard]] const Partition& shares() const { return shares_; }
  /// Where each row is among the sources. The worker's tracers follow the last tile of those.
  [[nodiscard]] const cl::Buffer& places() const { return places_; }
  [[nodiscard]] const cl::Buffer& positions(const Shard& state) const {
    return in_place() ? state.next_positions() : positions_;
  }

  /// Enqueues copying the worker's own predicted positions to their places.
  void place_positions(const Shard& state);
  /// Collective. These two begin and end the round that brings the other members' positions.
  void send_positions(DeviceExchange& exchange) const { send(positions_, exchange); }
  void receive_positions(DeviceExchange& exchange) const { receive(positions_, exchange); }
  /// Collective. Does all three.
  void share_positions(const Shard& state, DeviceExchange& exchange);
  /// Collective. Returns the further columns that the force law needs, for all the sources.
  DirectSum::Details share_details(const Shard& state, DeviceExchange& exchange);
  /// Collective. Returns the forces of the state, for all the sources.
  const cl::Buffer& share_forces(const Shard& state, DeviceExchange& exchange);

  /// In a periodic box, repeats the positions and the details for each image, once all have arrived. Returns
  /// how many rows the sources then have.
  std::size_t place_images();
  /// Makes share_details() fetch the softenings again.
  void forget_softenings() { details_.motions = cl::Buffer(); }

 private:
  [[nodiscard]] bool in_place() const { return shares_.size() == 1 && !tracers_ && !gravity_.periodic; }
  const cl::Buffer& place(const Shard& state, const cl::Buffer& column, cl::Buffer& placed);
  const cl::Buffer& share(const Shard& state, const cl::Buffer& column, cl::Buffer& placed,
                          DeviceExchange& exchange);
  void send(const cl::Buffer& placed, DeviceExchange& exchange) const;
  void receive(const cl::Buffer& placed, DeviceExchange& exchange) const;

  const Device& device_;
  const Gravity& gravity_;
  Partition shares_;
  std::size_t self_;
  bool tracers_;
  std::size_t rows_;  ///< It counts the sources, their padding, their images and the worker's tracers.
  cl::Buffer places_;
  // Each of these is allocated when it is first needed.
  cl::Buffer positions_;
  cl::Buffer forces_;
  DirectSum::Details details_;
  cl::Kernel place_rows_;
  cl::Kernel place_images_;
};

}  // namespace polyglow
