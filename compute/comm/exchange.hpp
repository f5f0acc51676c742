#pragma once

#include <cstddef>
#include <span>
#include <stdexcept>

namespace polyglow {

/// Thrown from an exchange once it is cancelled.
class ExchangeCancelled : public std::runtime_error {
 public:
  ExchangeCancelled() : std::runtime_error("another worker failed") {}
};

/// The one collective between workers, whether they are threads or on different machines: a non-blocking
/// all-to-all of host memory. Each worker calls it on its own thread, and has one round open at a time.
class Exchange {
 public:
  /// Both ends must know a message's size beforehand. It is a multiple of 16 bytes, and not 0.
  struct Message {
    std::size_t peer;
    std::span<std::byte> bytes;
  };

  virtual ~Exchange() = default;

  /// Opens a round, and returns at once. The messages' memory must last until the round is complete or, after
  /// a cancellation, until no worker is in a call.
  virtual void start(std::size_t worker, std::span<const Message> outgoing,
                     std::span<const Message> incoming) = 0;
  /// Makes progress on the round, and returns whether all of this worker's messages have been sent and
  /// received.
  virtual bool advance(std::size_t worker) = 0;
  /// Sleeps until advance() may make progress, for well under a millisecond.
  virtual void pause(std::size_t worker) = 0;

  /// Makes every round that is not complete throw, from now on. Any thread may call it.
  virtual void cancel() = 0;
};

}  // namespace polyglow
