#pragma once

#include <condition_variable>
#include <functional>
#include <thread>

#include "app/engine/playback/snapshot_interval.hpp"

namespace polyglow {

/// A series of snapshots. With a size of 0 there is none.
struct Series {
  std::size_t size = 0;
  std::function<Snapshot(std::size_t)> read{};
};

/// Reads and matches the snapshots just ahead of the one on show, on a thread of its own.
class SeriesPlayer {
 public:
  SeriesPlayer(Series series, const Units& units);

  /// Of the last snapshot.
  [[nodiscard]] double end() const { return static_cast<double>(series_.size - 1); }
  /// Waits for the way on from that snapshot, or returns null if stopped. Throws what reading it threw. If
  /// only the next one cannot be read, it stands still.
  std::shared_ptr<const SnapshotInterval> interval(std::size_t index, const std::stop_token& stop);

 private:
  template <typename Value>
  struct Outcome {
    std::shared_ptr<const Value> value;
    std::exception_ptr failure;
  };
  void prefetch(const std::stop_token& stop);
  [[nodiscard]] std::optional<std::size_t> first_missing() const;
  const Outcome<PreparedSnapshot>& still(std::size_t index);
  Outcome<SnapshotInterval> prepare(std::size_t index);

  Series series_;
  Units units_;
  std::map<std::size_t, Outcome<PreparedSnapshot>> stills_;  ///< The thread's own.
  bool counts_time_ = true;  ///< Likewise. If the first is not at time 0, a later one at 0 really is.
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::size_t wanted_ = 0;
  std::map<std::size_t, Outcome<SnapshotInterval>> intervals_;
  std::jthread thread_;
};

}  // namespace polyglow
