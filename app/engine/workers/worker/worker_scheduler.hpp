#pragma once

#include <stop_token>
#include <utility>

#include "app/engine/workers/device_lock.hpp"
#include "app/engine/workers/worker/drawing_part.hpp"
#include "compute/comm/device_exchange.hpp"
#include "compute/device/launch/launch_scheduler.hpp"
#include "compute/domain/balancer.hpp"

namespace polyglow {

/// Runs a worker's launches, and measures how its time is spent. Between launches it draws, lets other
/// workers use the device, and notices a request to stop. Only the worker's thread may use it. All that it is
/// given must outlive it.
class WorkerScheduler final : public LaunchScheduler {
 public:
  WorkerScheduler(const Device& device, DeviceLock& lock, bool shares_device, DrawingPart& drawing)
      : device_(device), lock_(lock), shares_device_(shares_device), drawing_(drawing) {}

  /// Sets the exchange whose messages it moves while the device is busy. That is null for a worker with no
  /// share.
  void set_exchange(DeviceExchange* exchange);
  /// Must follow each job of the worker. It gives up the device, and ends any round that a failure left open.
  void end_job() noexcept;
  /// Launches are abandoned once this is stopped.
  void set_stop(std::stop_token stop) { stop_ = std::move(stop); }
  /// While the worker waits for others, these give up the device and draw any requested frame.
  DeviceExchange::Hooks exchange_hooks();

  /// Does `work` and waits for the device. If it returns true, its time is counted as that of so many steps.
  /// It needs an exchange.
  bool timed(std::size_t steps, const std::function<bool()>& work);
  /// Returns the worker's own work since the last call, for the balancer.
  WorkTime take_work_time() { return std::exchange(work_time_, {}); }
  /// Fills in the times and the traffic of steps.
  void add_to(WorkerReport& report) const;

  [[nodiscard]] double launch_seconds() const override;
  Launch launch(std::string_view phase, const std::function<void()>& enqueue, bool brief) override;
  void progress_transfer() override;
  [[nodiscard]] bool shares_device() const override { return shares_device_; }
  void count_as(WorkKind kind) override;

 private:
  void take_turn();
  [[nodiscard]] double waited_seconds() const;
  double take_busy_seconds();

  const Device& device_;
  DeviceLock& lock_;
  bool shares_device_;
  DrawingPart& drawing_;
  DeviceExchange* exchange_ = nullptr;
  /// Each change from one worker's context to another's idles a GPU for over 0.1 ms. So a worker keeps its
  /// turn until it must wait for another, or has finished its steps.
  std::optional<DeviceLock::Turn> turn_;
  std::stop_token stop_;

  Stopwatch life_;
  WorkTime work_time_;
  WorkerTimes recent_;
  TimeSpent spent_;
  std::size_t bytes_received_per_step_ = 0;
  double drawn_while_waiting_ = 0;
  double queued_seconds_ = 0;   ///< All the time spent waiting for the device lock.
  double counted_seconds_ = 0;  ///< The busy time that take_busy_seconds() has already returned.
};

}  // namespace polyglow
