#pragma once

#include <optional>

#include "compute/domain/partition.hpp"

namespace polyglow {

/// Seconds of a worker's own work, in the two stages of a step. Each stage lasts as long as its slowest
/// worker.
struct WorkTime {
  double preparing = 0;
  double solving = 0;
  /// Work in the second stage that is the same for any share, such as building the tree of a replica.
  /// `solving` does not include it.
  double repeated = 0;

  [[nodiscard]] double total() const { return preparing + solving + repeated; }
};

/// The load balancer. It moves the workers' shares of the particles towards the shortest step, part of the
/// way each time so that noise does not make them oscillate. It also tries the run without a device that
/// seems to slow it, and drops that device if it does.
///
/// Workers on one device slow each other by an amount that depends on its scheduler, so they are measured
/// together and get equal parts of their device's share.
class Balancer {
 public:
  struct Member {
    std::size_t device = 0;   ///< Any number that is the same for the workers of one device.
    double guessed_rate = 1;  ///< A guess at that device's speed, in any unit.
    double limit = 1;         ///< The largest part of the system that fits on it, beside other devices.
    bool fits_alone = true;   ///< The whole system fits on it when there is nothing to exchange.
  };

  explicit Balancer(std::span<const Member> workers);

  /// Each worker's fraction of the particles. They sum to 1.
  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }
  /// For a worker whose device was dropped, how many times as long a step took with that device. It is 1
  /// during the trial, and empty for other workers.
  [[nodiscard]] std::optional<double> slowdown(std::size_t worker) const {
    return devices_[device_of_[worker]].slowdown;
  }

  /// Takes each worker's work time in some steps under weights(), and how long those steps took. Returns
  /// whether the weights changed.
  bool observe(std::span<const WorkTime> work_times, double seconds, std::size_t steps);

 private:
  struct DeviceState {
    double limit = 1;
    bool fits_alone = true;
    double workers = 0;
    WorkTime work{};
    std::optional<double> slowdown{};
    double former_share = 0;
    bool proven = false;  ///< The run was slower without it.
  };
  using Shares = std::vector<double>;
  struct Trial {
    std::size_t device;
    double step_before;
  };

  void fade(double kept);
  bool decide();
  bool end_trial();
  bool retry_dropped();
  [[nodiscard]] std::optional<std::size_t> device_to_drop() const;
  [[nodiscard]] bool slows_the_others(std::size_t device) const;
  [[nodiscard]] Shares even_shares() const;
  [[nodiscard]] Shares best_shares() const;
  [[nodiscard]] double predicted_seconds(const Shares& shares) const;
  [[nodiscard]] Shares fitted(Shares shares) const;
  [[nodiscard]] Shares with_share(Shares shares, std::size_t device, double share) const;
  void adopt(const Shares& shares);

  std::vector<std::size_t> device_of_;
  std::vector<DeviceState> devices_;
  Shares shares_;
  std::vector<double> weights_;

  /// Decisions are at least this far apart, since shorter measurements are mostly noise.
  double window_seconds_ = 0.1;
  double since_decision_ = 0;
  double seconds_ = 0;        ///< The duration of the steps whose work times devices_ holds.
  double shortest_step_ = 0;  ///< The shortest step that was observed since the weights changed.
  std::size_t observations_ = 0;
  std::size_t moves_ = 0;
  std::optional<Trial> trial_;
  double since_retry_ = 0;
  double steps_since_retry_ = 0;
  /// What slowed a device may pass, so the outcomes of trials expire: after this long, and then after twice
  /// as long each time.
  double retry_seconds_ = 60;
};

}  // namespace polyglow
