#include "compute/gravity/leapfrog.hpp"

namespace polyglow {

Leapfrog::Leapfrog(const Device& device, Precision precision)
    : device_(device),
      precision_(precision),
      program_(device.build("leapfrog.cl", precision)),
      predict_(program_, "predict"),
      commit_(program_, "commit") {}

void Leapfrog::predict(const DeviceState& state, double time_step) {
  device_.launch(predict_, {state.count()}, state[Column::position], state[Column::velocity],
                 state[Column::force], state.count(), Real{time_step, precision_}, state.next_positions(),
                 state.strengths());
}

void Leapfrog::commit(const DeviceState& state, double time_step) {
  device_.launch(commit_, {state.rows()}, state.next_positions(), state.next_forces(), state.next_smoothing(),
                 state.rows(), Real{time_step, precision_}, state[Column::position], state[Column::velocity],
                 state[Column::force], state[Column::smoothing]);
}

}  // namespace polyglow
