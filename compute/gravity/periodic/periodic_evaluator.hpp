#pragma once

#include <memory>

#include "compute/gravity/force_evaluator.hpp"
#include "compute/gravity/periodic/far_field.hpp"

namespace polyglow {

/// One worker's part in the gravity of a periodic box. A solver's evaluator sums the box and the images that
/// touch it, and this adds the far field. It has the solver measure errors against the box's typical
/// acceleration, where a particle's own is smaller. The device must outlive it.
class PeriodicEvaluator final : public ForceEvaluator {
 public:
  /// The box has `count` particles.
  PeriodicEvaluator(const Device& device, const Gravity& gravity, std::size_t count, KernelForm form,
                    std::unique_ptr<ForceEvaluator> near);

  Shard load(const HostState& state, const Distribution& distribution, std::size_t self) override {
    return near_->load(state, distribution, self);
  }
  bool shift_borders(const Partition& partition) override { return near_->shift_borders(partition); }
  bool evaluate(Shard& state, const Evaluation& evaluation, DeviceExchange& exchange,
                LaunchScheduler& scheduler) override;
  void keep_own_rows(Shard& state) override { near_->keep_own_rows(state); }
  bool find_neighbours(Shard& state, DeviceExchange& exchange, LaunchScheduler& scheduler) override {
    return near_->find_neighbours(state, exchange, scheduler);
  }
  void change_softenings(const Gravity& gravity) override { near_->change_softenings(gravity); }
  /// Its accelerations lack the far field.
  SampleEvaluator* sample_evaluator() override { return near_->sample_evaluator(); }
  [[nodiscard]] const cl::Buffer* all_positions(const Shard& state) const override {
    return near_->all_positions(state);
  }

  void set_typical_acceleration(double size) { typical_acceleration_ = static_cast<float>(size); }
  /// Enqueues multiplying the softenings of a shard's rows, which makes them those of that gravity.
  void scale_softenings(const Shard& state, double ratio, const Gravity& gravity);
  /// Waits, and returns the moments of a shard at its present positions.
  FarMoments far_moments(const Shard& state) {
    return far_.sum_moments(state[Column::position], state.count());
  }

 private:
  [[nodiscard]] cl_uint far_interval() const;

  const Device& device_;
  std::unique_ptr<ForceEvaluator> near_;
  FarField far_;
  double far_allowance_;  ///< A far field may be out of date by this part of the typical acceleration.
  cl_uint last_tick_ = 0;
  cl::Program scales_;
  cl::Kernel set_acceleration_sizes_;
  cl::Kernel scale_softenings_;
  GrowingBuffer levels_;
  float typical_acceleration_ = 0;
};

}  // namespace polyglow
