#pragma once

#include <set>

#include "compute/comm/thread_exchange.hpp"
#include "compute/device/monitor/stopwatch.hpp"
#include "compute/device/pinned_memory.hpp"

namespace polyglow {

/// Rates in bytes a second.
struct Bandwidths {
  double link = 0;  ///< From one device to the host.
  double host = 0;  ///< All devices together, in both directions.
};

/// An exchange between threads that can record the messages of one step. A worker can then repeat that step
/// with the device to itself, and get the same messages when its peers would have sent them.
///
/// In a replay, the peers are taken to start each round when this worker does. Their payloads become
/// available at an even rate from the moment that its own first piece has been read. That takes as long as
/// the slowest sender's link needs for its reads, or as the host needs for all workers' reads and writes if
/// that is longer. The worker's own reads, writes and waits are real.
class ReplayedExchange final : public Exchange {
 public:
  explicit ReplayedExchange(std::size_t workers) : threads_(workers), logs_(workers) {}

  // No worker may be in a call during these.
  void record() { mode_ = Mode::recording; }
  /// Moves what a worker received into memory that is pinned for its device, which must last until the next
  /// call.
  void pin(std::size_t worker, std::span<std::byte> memory);
  [[nodiscard]] std::size_t recorded_bytes(std::size_t worker) const;
  /// Starts the clock for a replay by one worker.
  void replay(Bandwidths bandwidths);
  /// Ends it, and returns the seconds until its first round, from each round to the next, and from the last
  /// on.
  std::vector<double> stages();

  void send(std::size_t worker, std::size_t peer, std::span<const std::byte> bytes) override;
  bool delivered(std::size_t worker) override;
  bool receive(std::size_t worker, std::size_t peer, std::span<std::byte> room) override;
  [[nodiscard]] bool shares_memory(std::size_t /*worker*/, std::size_t /*peer*/) const override {
    return true;
  }
  std::optional<std::span<const std::byte>> borrow(std::size_t worker, std::size_t peer) override;
  void give_back(std::size_t worker) noexcept override { threads_.give_back(worker); }
  [[nodiscard]] bool lent(std::size_t worker) const override { return threads_.lent(worker); }
  void pause(std::size_t worker) override { threads_.pause(worker); }
  void cancel() override { threads_.cancel(); }

 private:
  enum class Mode : std::uint8_t { live, recording, replaying };
  struct Recorded {
    std::vector<std::byte> bytes;
    std::span<const std::byte> pinned{};
  };
  /// One worker's part in one round.
  struct Round {
    std::vector<std::vector<Recorded>> received;  ///< It has each peer's header, note and pieces.
    std::set<const std::byte*> pieces_sent{};
    std::size_t bytes_read = 0;
    std::size_t bytes_received = 0;
  };
  struct Log {
    std::vector<Round> rounds;
    bool open = false;
    std::vector<std::size_t> heads_to_send;  ///< How many of the header and the note each peer is yet to get.
  };

  void open_round(std::size_t worker);
  void keep(std::size_t worker, std::size_t peer, std::span<const std::byte> bytes);
  std::optional<std::span<const std::byte>> next_recorded(std::size_t worker, std::size_t peer);

  ThreadExchange threads_;
  Mode mode_ = Mode::live;
  std::vector<Log> logs_;

  // These belong to the replay in progress.
  Bandwidths bandwidths_;
  Stopwatch clock_;
  std::vector<double> round_starts_;
  std::optional<double> payloads_start_;
  double payload_seconds_ = 0;
  std::vector<std::size_t> taken_;  ///< How many of each peer's messages it has taken in this round.
  std::size_t bytes_taken_ = 0;
};

}  // namespace polyglow
