#pragma once

#include "compute/gravity/direct_sum.hpp"

namespace polyglow {

/// Every worker keeps a run of rows, and receives all the others' positions at each step. It sums the pull of
/// its own particles while they travel. The device outlives it.
class DirectSolver final : public Solver {
 public:
  DirectSolver(const Device& device, const Gravity& gravity, KernelForm form)
      : device_(device), sum_(device, gravity, form) {}

  DeviceState load(const State& state, const Partition& partition, std::size_t self) override;
  bool evaluate(DeviceState& state, const Evaluation& evaluation, Courier& courier,
                Interlude& interlude) override;
  [[nodiscard]] const cl::Buffer* all_positions(const DeviceState& state) const override {
    return partition_.size() == 1 ? &state[Column::position] : &sources_;
  }

 private:
  const Device& device_;
  DirectSum sum_;
  Partition partition_;
  cl::Buffer targets_;
  cl::Buffer sources_;  ///< Unless the worker is alone.
};

}  // namespace polyglow
