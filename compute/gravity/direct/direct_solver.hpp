#pragma once

#include "compute/comm/device_exchange.hpp"
#include "compute/domain/partition.hpp"
#include "compute/gravity/direct/direct_sum.hpp"

namespace polyglow {

/// Every worker keeps a run of rows, and at each step receives the positions of all the others' particles
/// that pull. It sums the pull of its own while they travel. The device outlives it.
class DirectSolver final : public Solver {
 public:
  DirectSolver(const Device& device, const Gravity& gravity, KernelForm form)
      : device_(device), gravity_(gravity), sum_(device, gravity, form) {}

  Shard load(const HostState& state, const Partition& partition, std::size_t self) override;
  bool evaluate(Shard& state, const Evaluation& evaluation, DeviceExchange& exchange,
                LaunchScheduler& scheduler) override;
  bool find_neighbours(Shard& state, DeviceExchange& exchange, LaunchScheduler& scheduler) override;
  [[nodiscard]] const cl::Buffer* all_positions(const Shard& state) const override {
    if (pulling_.size() == 1) return &state[Column::position];
    return gravity_.shares_positions() ? &sources_ : nullptr;
  }

 private:
  void load_motions(const HostState& state, Share share, std::span<const cl_uint> places, std::size_t rows);
  void place(const Shard& state, const cl::Buffer& column, const cl::Buffer& placed, std::size_t self);
  /// Collective: places a column, and gives it the other members' rows.
  void share(const Shard& state, const cl::Buffer& column, const cl::Buffer& placed,
             DeviceExchange& exchange);
  void list_due(const Shard& state, std::size_t due);
  void send(const cl::Buffer& placed, DeviceExchange& exchange) const;
  void receive(const cl::Buffer& placed, DeviceExchange& exchange) const;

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
