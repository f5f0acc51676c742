#pragma once

#include <algorithm>

#include "compute/device/device.hpp"
#include "compute/model/share.hpp"

namespace polyglow {

/// What a worker sends one other in a round. Either part may be empty, and the receiver need know neither
/// size.
struct Message {
  std::span<const Quad> note{};  ///< It goes from host to host.
  Share payload{};               ///< These quads of a buffer go from device to device.
};

/// Every message begins with this. Its note follows, and then its payload, in pieces.
struct MessageHeader {
  cl_uint going = 0;  ///< It is 0 if the sender has abandoned the step.
  cl_uint note_quads = 0;
  cl_uint payload_quads = 0;
  cl_uint driver = 0;  ///< The result of pinning_driver() for the sender's device.
};
static_assert(sizeof(MessageHeader) == sizeof(Quad));

/// A number for the device's driver, if that is known to write to a device at full speed from memory that
/// another of its contexts has pinned. It is 0 for other drivers.
inline cl_uint pinning_driver(const DeviceInfo& device) {
  return device.type == DeviceType::cpu ? 1 : device.inline_ptx ? 2 : 0;
}

/// A large payload goes in several pieces, so that one is written to the receiver's device while the next is
/// read from the sender's. This is the size of all but the last, in quads.
constexpr std::size_t piece_quads(std::size_t payload_quads) {
  return std::max(divide_up(payload_quads, 8), std::size_t{1} << 17U);
}

/// The workers that exchange messages. Members are the workers that have a share of the particles, numbered
/// from 0.
struct Members {
  std::vector<std::size_t> workers;  ///< Each member's number in the exchange.
  std::size_t self = 0;

  [[nodiscard]] std::size_t size() const { return workers.size(); }
  [[nodiscard]] std::size_t worker() const { return workers[self]; }
};

}  // namespace polyglow
