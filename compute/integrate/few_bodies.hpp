#pragma once

#include "compute/comm/device_exchange.hpp"
#include "compute/device/launch/launch_pacer.hpp"
#include "compute/integrate/stepper.hpp"

namespace polyglow {

/// Takes thousands of steps in one launch, for a system in which few particles have mass. Every worker moves
/// all of those bodies, and then moves its own tracers along their track. The device must outlive it.
class FewBodies final : public Stepper {
 public:
  /// The most steps that one job may ask for.
  static constexpr std::size_t most_steps = 16384;

  /// `state` has the bodies of the whole system in input order, and `share` is this worker's input indices.
  FewBodies(const Device& device, Gravity gravity, const HostState& state, Share share);

  /// Whether a particle of that mass is one of the bodies, and not a tracer.
  static bool moves(const Gravity& gravity, double mass) {
    return gravity.stepping == Stepping::few || (gravity.self_gravity && mass > 0);
  }

  bool prepare(Shard& state, const Job& job) override;
  std::uint64_t commit(Shard& state, const Job& job) override;
  [[nodiscard]] UnresolvedSteps own_part(const UnresolvedSteps& counts, std::size_t member) const override;

 private:
  bool move_bodies(const Job& job);
  bool move_tracers(const Shard& state, const Job& job);
  bool take_first_members_bodies(bool active, DeviceExchange& exchange);
  [[nodiscard]] Real constant() const;

  const Device& device_;
  Gravity gravity_;
  std::vector<cl_uint> body_rows_;  ///< Each body's row in the shard, or NO_NODE.
  cl::Buffer rows_;
  std::size_t count_;
  std::size_t bytes_ = 0;
  cl::Buffer bodies_;
  cl::Buffer next_bodies_;
  cl::Buffer progress_;
  GrowingBuffer track_;
  std::size_t budget_ = 256;  ///< The most substeps in one launch.
  std::uint64_t particle_steps_ = 0;
  LaunchPacer pacer_;
};

}  // namespace polyglow
