#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <stdexcept>

#include "compute/domain/partition.hpp"

namespace polyglow {

/// Thrown from a collective once the exchange is cancelled.
class ExchangeCancelled : public std::runtime_error {
 public:
  ExchangeCancelled() : std::runtime_error("another worker failed") {}
};

/// Collectives between workers. Every worker makes the same calls in the same order, on its own thread.
class Exchange {
 public:
  virtual ~Exchange() = default;

  /// `rows` has room for the whole partition, and holds this worker's share. The other shares are filled in,
  /// unless this worker's is empty. Calls `meanwhile` every few milliseconds while it waits.
  /// Returns the bytes received.
  virtual std::size_t all_gather(std::size_t rank, std::span<std::byte> rows, std::size_t row_bytes,
                                 const Partition& partition, const std::function<void()>& meanwhile) = 0;

  /// Ends every present and future wait. Any thread may call it.
  virtual void cancel() = 0;
};

}  // namespace polyglow
