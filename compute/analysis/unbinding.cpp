#include "compute/analysis/unbinding.hpp"

namespace polyglow {

Unbinding::Unbinding(const Device& device, const Shard& state)
    : device_(device),
      copy_(state.empty_like()),
      select_rows_(device.build("selection.cl", state.precision()), "select_rows"),
      reduction_(device, state.precision()) {
  copy_.assign(state);
}

/// The solver takes the masses from the predicted positions, so a particle that has none there pulls nothing.
void Unbinding::select(const Selection& selection) {
  copy_.reserve_next_velocities();
  device_.launch(select_rows_, {copy_.count()}, copy_[Column::position], copy_[Column::velocity],
                 copy_[Column::force], copy_[Column::label], copy_.count(), selection.group * type_count,
                 selection.types, Real4{{selection.frame, 0}, copy_.precision()},
                 static_cast<cl_uint>(selection.bound_only), copy_.next_positions(), copy_.next_velocities());
}

bool Unbinding::find_potentials(const Selection& selection, double tolerance_scale, ForceEvaluator& evaluator,
                                DeviceExchange& exchange, LaunchScheduler& scheduler) {
  copy_.stand_still();
  select(selection);
  if (!evaluator.evaluate(copy_, {true, tolerance_scale}, exchange, scheduler)) return false;
  device_.copy(copy_.next_forces(), copy_[Column::force],
               copy_.rows() * row_bytes(Column::force, copy_.precision()));
  evaluator.keep_own_rows(copy_);
  return true;
}

ExactTotals Unbinding::sum(const Selection& selection) {
  select(selection);
  return reduction_.sum(copy_, copy_.next_positions(), copy_.next_velocities(), false);
}

}  // namespace polyglow
