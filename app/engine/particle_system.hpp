#pragma once

#include "app/engine/queries/inspector.hpp"

namespace polyglow {

/// Particles that are spread over any number of workers, which draw them. A Simulation moves them by gravity,
/// and a Playback through a series of snapshots. One thread at a time may call it, and calls block. All
/// values are in the input's units and order.
///
/// If workers fail or hang, a call takes longer and has the same result. When too few are left, every call
/// throws DeviceFault.
///
/// In a cluster, each process makes one from its slice of the input, with a plan of its own, and makes the
/// same calls. All get the same answers, and a stop that any of them asks for holds for all.
class ParticleSystem : protected Recoverable {
 public:
  ParticleSystem(const ParticleSystem&) = delete;
  ParticleSystem& operator=(const ParticleSystem&) = delete;
  ~ParticleSystem() override = default;

  [[nodiscard]] std::size_t count() const override { return publisher_.system().input->count(); }
  using Recoverable::step;
  [[nodiscard]] virtual double time() const = 0;
  /// The steps since the input.
  [[nodiscard]] std::uint64_t steps_taken() const { return recovery_.steps_taken(); }
  /// The units of the devices.
  [[nodiscard]] const Units& units() const { return publisher_.system().units; }
  /// Returns the system as it is to be saved. In a cluster, see Capture::to_write().
  virtual std::optional<Capture> capture() = 0;

  [[nodiscard]] Inspector& inspector() { return inspector_; }
  /// How the input asks to be shown.
  [[nodiscard]] const ViewSettings& view_settings() const { return inspector_.view_settings(); }

  [[nodiscard]] const WorkerPlan& plan() const { return workers_.plan(); }
  /// Collective. Returns the reports of the workers of all processes.
  [[nodiscard]] std::vector<WorkerReport> workers() const { return workers_.reports(); }
  [[nodiscard]] Cluster& cluster() const { return workers_.cluster(); }
  [[nodiscard]] const std::vector<Incident>& incidents() const { return recovery_.incidents(); }

  /// Moves the particles, bit for bit, to other workers or shares. If those cannot start, it throws and the
  /// old ones go on.
  void deploy(const WorkerPlan& plan);
  /// Goes on without any worker that has failed since the last call, as one can while it draws.
  void recover();

 protected:
  /// Starts no worker. The derived class calls recovery_.start() once it has a state to load.
  ParticleSystem(std::vector<DeviceInfo> devices, const WorkerPlan& plan, const std::optional<Screen>& screen,
                 Cluster& cluster, FaultPolicy fault_policy);

  /// Brings the host's state up to date with the workers'.
  virtual void store() {}
  /// Divides the host's state anew among the running workers.
  virtual void redistribute() = 0;

  Deployment workers_;
  FramePublisher publisher_;
  Recovery recovery_;

 private:
  Inspector inspector_;
};

}  // namespace polyglow
