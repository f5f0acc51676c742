#include "compute/analysis/totals_reduction.hpp"

namespace polyglow {

TotalsReduction::TotalsReduction(const Device& device, Precision precision)
    : device_(device),
      program_(device.build("totals.cl", precision)),
      sum_particles_(program_, "sum_particles"),
      partial_sums_(device),
      take_potentials_(program_, "take_potentials") {}

void TotalsReduction::take_potentials(const Shard& state) {
  device_.launch(take_potentials_, {state.count()}, state.next_forces(), state.count(), state[Column::force]);
}

ExactTotals TotalsReduction::sum(const Shard& state, const cl::Buffer& positions,
                                 const cl::Buffer& velocities, bool external) {
  ExactTotals totals;
  const std::size_t count = state.count();
  const std::size_t items = std::min<std::size_t>(round_up(count / 64 + 1, Grid().group), 16384);
  const cl::Buffer& partials = partials_.reserve(device_, items * sizeof totals.limbs);
  device_.launch(sum_particles_, {items}, positions, velocities, state[Column::force],
                 static_cast<cl_uint>(external), state[Column::external], count, partials);
  partial_sums_.read_total(partials, items, std::span<std::int64_t>(totals.limbs));
  return totals;
}

}  // namespace polyglow
