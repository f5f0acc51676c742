#pragma once

#include "compute/device/monitor/heartbeat.hpp"

namespace polyglow {

/// While it lives, no other worker of the process pairs its contexts. With NVIDIA's driver, the process has
/// crashed when two began at once. A worker that is abandoned as hung loses its turn.
class PairingTurn {
 public:
  /// Waits for the turn, and beats the heartbeat meanwhile.
  explicit PairingTurn(std::shared_ptr<Heartbeat> heartbeat);
  ~PairingTurn();
  PairingTurn(const PairingTurn&) = delete;
  PairingTurn& operator=(const PairingTurn&) = delete;

 private:
  std::shared_ptr<Heartbeat> heartbeat_;
};

}  // namespace polyglow
