#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <stdexcept>

namespace polyglow {

/// Thrown from an exchange once it is cancelled.
class ExchangeCancelled : public std::runtime_error {
 public:
  ExchangeCancelled() : std::runtime_error("another worker failed") {}
};

/// Carries messages in host memory between workers, whether they are threads or on different machines. The
/// messages from one worker to another arrive in order. No call blocks, and `worker` is always the caller.
class Exchange {
 public:
  /// The shortest sleep takes as long as a short round. So a thread that waits for a message polls, and
  /// sleeps only once nothing has moved for this long.
  static constexpr double polling_seconds = 0.002;

  virtual ~Exchange() = default;

  /// The size is a multiple of 16 bytes, and not 0. The memory must last until delivered() or, after a
  /// cancellation, until it is not lent().
  virtual void send(std::size_t worker, std::size_t peer, std::span<const std::byte> bytes) = 0;
  /// Whether the peers are done with all that this worker has sent.
  virtual bool delivered(std::size_t worker) = 0;

  /// Returns whether the peer's next message is now in `room`, which must have its size. Until it is, the
  /// call must be repeated with the same room.
  virtual bool receive(std::size_t worker, std::size_t peer, std::span<std::byte> room) = 0;

  /// Whether the two are in one process, so that borrow() can take the place of receive().
  [[nodiscard]] virtual bool shares_memory(std::size_t worker, std::size_t peer) const = 0;
  /// Returns the peer's next message in the peer's own memory, if it has been sent. It stays valid until
  /// give_back().
  virtual std::optional<std::span<const std::byte>> borrow(std::size_t worker, std::size_t peer) = 0;
  /// Ends the use of all that this worker has borrowed.
  virtual void give_back(std::size_t worker) noexcept = 0;
  /// Whether a peer is reading this worker's memory.
  [[nodiscard]] virtual bool lent(std::size_t worker) const = 0;

  /// Sleeps until another call may make progress, for well under a millisecond.
  virtual void pause(std::size_t worker) = 0;
  /// From now on, no message is received or borrowed, and calls that would wait for one throw. Any thread may
  /// call it.
  virtual void cancel() = 0;
};

}  // namespace polyglow
