#pragma once

#include <condition_variable>
#include <functional>
#include <thread>

#include "app/engine/playback/snapshot_interval.hpp"

namespace polyglow {

/// A series of snapshots, which are read on demand.
struct Series {
  std::size_t size = 0;
  std::function<Snapshot(std::size_t)> read{};
};

/// Reads the snapshots just ahead of the one that is shown, and matches their particles, on a thread of its
/// own.
class SeriesReader {
 public:
  /// `first` is the series' first snapshot, which has already been read.
  SeriesReader(Series series, std::shared_ptr<const PreparedSnapshot> first);

  /// The position of the last snapshot.
  [[nodiscard]] double end() const { return static_cast<double>(series_.size - 1); }
  /// Waits for the interval that starts at that snapshot, or returns null if stopped. Throws what reading the
  /// snapshot threw. If only the next one cannot be read, nothing moves in the interval.
  std::shared_ptr<const SnapshotInterval> interval(std::size_t index, const std::stop_token& stop);

 private:
  template <typename Value>
  struct Outcome {
    std::shared_ptr<const Value> value;
    std::exception_ptr failure;
  };
  void prefetch(const std::stop_token& stop);
  [[nodiscard]] std::optional<std::size_t> first_missing() const;
  const Outcome<PreparedSnapshot>& snapshot(std::size_t index);
  Outcome<SnapshotInterval> prepare(std::size_t index);

  Series series_;
  Units units_;
  /// Whether a later snapshot at time 0 is taken to have no time. If the first is not at 0, such a one really
  /// is.
  bool counts_time_;
  std::map<std::size_t, Outcome<PreparedSnapshot>> snapshots_;  ///< Only the reader's thread uses these.

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::size_t wanted_ = 0;
  std::map<std::size_t, Outcome<SnapshotInterval>> intervals_;
  std::jthread thread_;
};

}  // namespace polyglow
