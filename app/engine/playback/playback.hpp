#pragma once

#include "app/engine/particle_system.hpp"
#include "app/engine/playback/series_reader.hpp"

namespace polyglow {

/// Shows a series of snapshots, and moves their particles smoothly from each to the next. Its workers only
/// draw. A position in the series counts snapshots from 0, and need not be whole.
class Playback final : public ParticleSystem {
 public:
  /// Starts the workers, and shows `first`, which is the series' first snapshot.
  Playback(Snapshot first, Series series, std::vector<DeviceInfo> devices, const WorkerPlan& plan,
           const Screen& screen, FaultPolicy fault_policy = {});

  /// It takes no steps.
  [[nodiscard]] std::uint64_t step() const override { return 0; }
  [[nodiscard]] double time() const override {
    return interval_->from->snapshot.time + phase_ * interval_->time_span;
  }
  /// The position of the last snapshot.
  [[nodiscard]] double end() const { return reader_.end(); }
  /// Returns the last snapshot at or before the position that is shown.
  std::optional<Capture> capture() override { return Capture(snapshot()); }

  /// Waits until that position can be shown, and returns false if stopped. Throws if its snapshot cannot be
  /// read.
  bool wait_for(double position, const std::stop_token& stop);
  /// Waits likewise, and shows it.
  bool show(double position, const std::stop_token& stop = {});

 private:
  [[nodiscard]] Footprint footprint() const override { return playback_footprint(); }
  void start_workers() override;
  void redistribute() override;

  [[nodiscard]] std::shared_ptr<const Snapshot> snapshot() const {
    return {interval_, &interval_->from->snapshot};
  }
  void set_interval(std::shared_ptr<const SnapshotInterval> interval);

  std::shared_ptr<const SnapshotInterval> interval_;
  double phase_ = 0;  ///< The fraction of the interval that has passed.
  SeriesReader reader_;
};

}  // namespace polyglow
