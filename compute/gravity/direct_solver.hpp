#pragma once

#include "compute/gravity/direct_sum.hpp"

namespace polyglow {

/// Every worker keeps a run of rows, and at each step receives the positions of all the others' particles
/// that pull. It sums the pull of its own while they travel. The device outlives it.
class DirectSolver final : public Solver {
 public:
  DirectSolver(const Device& device, const Gravity& gravity, KernelForm form)
      : device_(device), gravity_(gravity), sum_(device, gravity, form) {}

  DeviceState load(const State& state, const Partition& partition, std::size_t self) override;
  bool evaluate(DeviceState& state, const Evaluation& evaluation, Courier& courier,
                Interlude& interlude) override;
  bool find_neighbours(DeviceState& state, Courier& courier, Interlude& interlude) override;
  [[nodiscard]] const cl::Buffer* all_positions(const DeviceState& state) const override {
    if (pulling_.size() == 1) return &state[Column::position];
    return gravity_.shares_positions() ? &sources_ : nullptr;
  }

 private:
  void load_motions(const State& state, Share share, std::span<const cl_uint> places, std::size_t rows);
  void place(const DeviceState& state, const cl::Buffer& column, const cl::Buffer& placed, std::size_t self);
  /// Collective: places a column, and gives it the other members' rows.
  void share(const DeviceState& state, const cl::Buffer& column, const cl::Buffer& placed, Courier& courier);
  void list_due(const DeviceState& state, std::size_t due);
  void send(const cl::Buffer& placed, Courier& courier) const;
  void receive(const cl::Buffer& placed, Courier& courier) const;

  const Device& device_;
  Gravity gravity_;
  DirectSum sum_;
  Partition pulling_;  ///< Each member's run of the sources.
  bool tracers_ = false;
  /// Where each row is among the sources. The worker's tracers follow the last tile of those.
  cl::Buffer places_;
  cl::Buffer sources_;          ///< Unless the next positions serve.
  DirectSum::Details details_;  ///< Placed like them.
  cl::Kernel place_rows_;
  cl::Kernel list_due_;
  GrowingBuffer listed_;
  GrowingBuffer due_rows_;
  GrowingBuffer due_places_;
};

}  // namespace polyglow
