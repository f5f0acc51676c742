#pragma once

#include "compute/comm/device_exchange.hpp"
#include "compute/domain/partition.hpp"
#include "compute/gravity/direct/direct_sum.hpp"

namespace polyglow {

/// One worker's part of direct summation. It keeps a fixed run of rows. At each step it receives the
/// positions of all the other workers' sources, which are the particles with mass, and sums over its own
/// sources while those are on their way. The device must outlive it.
class DirectEvaluator final : public ForceEvaluator {
 public:
  DirectEvaluator(const Device& device, const Gravity& gravity, KernelForm form)
      : device_(device), gravity_(gravity), sum_(device, gravity, form) {}

  Shard load(const HostState& state, const Distribution& distribution, std::size_t self) override;
  bool evaluate(Shard& state, const Evaluation& evaluation, DeviceExchange& exchange,
                LaunchScheduler& scheduler) override;
  bool find_neighbours(Shard& state, DeviceExchange& exchange, LaunchScheduler& scheduler) override;
  [[nodiscard]] const cl::Buffer* all_positions(const Shard& state) const override {
    if (source_shares_.size() == 1) return &state[Column::position];
    return gathers_positions(gravity_) ? &sources_ : nullptr;
  }

  /// Whether its steps leave all the positions, in the order of the rows, on every worker.
  static bool gathers_positions(const Gravity& gravity) {
    return !gravity.tracers && !gravity.jerks && gravity.stepping <= Stepping::blocks;
  }

 private:
  void place(const Shard& state, const cl::Buffer& column, const cl::Buffer& placed, std::size_t self);
  /// Collective. Copies a column into the order of the sources, and fills in the other members' rows.
  void share(const Shard& state, const cl::Buffer& column, const cl::Buffer& placed,
             DeviceExchange& exchange);
  void list_due(const Shard& state, std::size_t due);
  void send(const cl::Buffer& placed, DeviceExchange& exchange) const;
  void receive(const cl::Buffer& placed, DeviceExchange& exchange) const;

  const Device& device_;
  Gravity gravity_;
  DirectSum sum_;
  Partition source_shares_;  ///< Each member's run of the sources.
  bool tracers_ = false;
  /// Softenings are in the velocities' fourth component. They never change, so they are shared only once.
  bool lacks_softenings_ = false;
  /// Where each row is among the sources. The worker's tracers follow the last tile of those.
  cl::Buffer places_;
  cl::Buffer sources_;          ///< It is null where the predicted positions already are the list of sources.
  DirectSum::Details details_;  ///< These are in the order of the sources too.
  cl::Kernel place_rows_;
  cl::Kernel list_due_;
  GrowingBuffer listed_;
  GrowingBuffer due_rows_;
  GrowingBuffer due_places_;
};

}  // namespace polyglow
