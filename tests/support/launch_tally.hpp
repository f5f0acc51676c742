#pragma once

#include "compute/device/launch/launch_scheduler.hpp"

namespace polyglow {

/// A scheduler that counts launches and reports that each took one second, whatever it really took.
class LaunchTally final : public LaunchScheduler {
 public:
  explicit LaunchTally(double wanted_seconds) : wanted_seconds_(wanted_seconds) {}

  [[nodiscard]] double launch_seconds() const override { return wanted_seconds_; }
  Launch launch(std::string_view /*phase*/, const std::function<void()>& enqueue, bool /*brief*/) override {
    enqueue();
    ++launches_;
    return {Outcome::timed, 1};
  }
  [[nodiscard]] std::size_t launches() const { return launches_; }

 private:
  double wanted_seconds_;
  std::size_t launches_ = 0;
};

}  // namespace polyglow
