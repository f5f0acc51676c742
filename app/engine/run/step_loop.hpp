#pragma once

#include "app/engine/run/error_control.hpp"

namespace polyglow {

/// Takes a run's steps, in batches that end wherever something is due: a calibration, a check, a mark of a
/// trail or a frame. All that it is given must outlive it.
///
/// Its calls are collective. They return how many steps they took, which is 0 if they were stopped or if the
/// steps were rejected and tightened. They throw NotFinite if the numbers overflow.
class StepLoop {
 public:
  StepLoop(Deployment& workers, FramePublisher& publisher, DistributedState& state, ForceControl& forces,
           ErrorControl& errors)
      : workers_(workers), publisher_(publisher), state_(state), forces_(forces), errors_(errors) {}

  /// Takes one batch of at most that many whole steps.
  std::size_t advance(std::size_t steps, const std::stop_token& stop);
  /// Takes one such batch towards a time. The last step is shortened to meet it.
  std::size_t advance_towards(double end, std::size_t steps, const std::stop_token& stop);

 private:
  std::size_t take_batch(std::size_t steps, double time_step, const std::stop_token& stop);
  std::size_t steps_between_frames();
  [[nodiscard]] StepClock clock_for(double time_step) const;
  bool prepare(StepBatch& batch, const std::stop_token& stop);
  UnresolvedSteps commit(const StepBatch& batch, bool prepared);
  void share_drawing_sample();

  Deployment& workers_;
  FramePublisher& publisher_;
  DistributedState& state_;
  ForceControl& forces_;
  ErrorControl& errors_;
};

}  // namespace polyglow
