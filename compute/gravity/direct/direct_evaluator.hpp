#pragma once

#include "compute/gravity/direct/direct_sources.hpp"
#include "compute/gravity/direct/symmetric_sum.hpp"

namespace polyglow {

/// One worker's part of direct summation. It keeps a fixed run of rows, and receives all the other workers'
/// sources at each step. The device must outlive it.
class DirectEvaluator final : public ForceEvaluator {
 public:
  DirectEvaluator(const Device& device, const Gravity& gravity, KernelForm form)
      : device_(device), gravity_(gravity), form_(form), sum_(device, gravity, form) {}

  Shard load(const HostState& state, const Distribution& distribution, std::size_t self) override;
  bool evaluate(Shard& state, const Evaluation& evaluation, DeviceExchange& exchange,
                LaunchScheduler& scheduler) override;
  [[nodiscard]] std::size_t most_listed() const override;
  void enqueue_listed(Shard& state, const DueList& due, DeviceExchange& exchange) override;
  bool find_neighbours(Shard& state, DeviceExchange& exchange, LaunchScheduler& scheduler) override;
  void change_softenings(const Gravity& gravity) override;
  [[nodiscard]] const cl::Buffer* all_positions(const Shard& state) const override {
    if (sources_->shares().size() == 1) return &state[Column::position];
    return gathers_positions(gravity_) ? &sources_->positions(state) : nullptr;
  }

  /// Whether its steps leave all the positions, in the order of the rows, on every worker.
  static bool gathers_positions(const Gravity& gravity) {
    return !gravity.tracers && !gravity.jerks && gravity.stepping <= Stepping::blocks;
  }

 private:
  [[nodiscard]] DirectSum::Request request_for(const Shard& state, DeviceExchange& exchange);
  void reserve_list(const Shard& state);
  void list_due(const Shard& state, std::size_t due);
  /// Makes the list's particles the targets.
  void narrow_to_list(DirectSum::Request& request, std::size_t length) const;
  bool all_are_gpus(DeviceExchange& exchange);
  bool evaluate_symmetrically(const Shard& state, DirectSum::Request request, DeviceExchange& exchange,
                              LaunchScheduler& scheduler);

  const Device& device_;
  Gravity gravity_;
  KernelForm form_;
  DirectSum sum_;
  std::optional<SymmetricSum> symmetric_;
  std::optional<DirectSources> sources_;
  std::optional<bool> all_are_gpus_;  ///< The members find this out once after each load.
  cl::Kernel list_due_;
  GrowingBuffer listed_;
  GrowingBuffer listed_rows_;
  GrowingBuffer listed_places_;
};

}  // namespace polyglow
