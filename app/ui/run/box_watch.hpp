#pragma once

#include <future>
#include <memory>

#include "app/engine/live/live_run.hpp"
#include "compute/model/analysis/box_analysis.hpp"

namespace polyglow {

/// The structure of the window's box at one time.
struct MeasuredBox {
  double time = 0;
  PowerSpectrum spectrum{};
  std::vector<Halo> haloes{};
  std::vector<double> linear_powers{};  ///< See linear_powers().
  bool has_own_spectrum = false;        ///< Those come from the spectrum of its initial conditions.
};

/// Measures a live box again and again, from copies of its state, on another thread. That takes at most half
/// of the time. Only the main thread calls it.
class BoxWatch {
 public:
  BoxWatch() = default;
  BoxWatch(const BoxWatch&) = delete;
  BoxWatch& operator=(const BoxWatch&) = delete;
  ~BoxWatch() { stop_.request_stop(); }

  /// Forgets the last input's box.
  void begin();
  /// Takes a finished measurement, and starts another if the box has changed.
  void poll(LiveRun& run, const LiveStatus& status);

  [[nodiscard]] const std::optional<MeasuredBox>& latest() const { return latest_; }
  /// Whether it has nothing more to do until the run moves.
  [[nodiscard]] bool idle(const LiveStatus& status) const {
    return !capture_.valid() && !measuring_.valid() && asked_time_ == status.time;
  }
  /// Why the last measurement failed, or nothing.
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  void take_results();

  std::future<Capture> capture_;
  std::future<MeasuredBox> measuring_;
  std::stop_source stop_;
  std::optional<MeasuredBox> latest_;
  std::string failure_;
  std::optional<double> asked_time_;  ///< The time of the run when its state was last asked for.
  Stopwatch since_asked_;
  double gap_seconds_ = 0;
};

}  // namespace polyglow
