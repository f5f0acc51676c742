#include "compute/gravity/leapfrog.hpp"

namespace polyglow {

Leapfrog::Leapfrog(const Device& device, Precision precision)
    : device_(device),
      precision_(precision),
      program_(device.build("leapfrog.cl", precision)),
      predict_(program_, "predict"),
      commit_(program_, "commit") {}

void Leapfrog::predict(const DeviceState& state, double time_step, const cl::Buffer& sources,
                       const cl::Buffer& strengths) {
  const Share share = state.share();
  device_.launch(predict_, {share.count}, state[Column::position], state[Column::velocity],
                 state[Column::force], share.first, share.count, Real{time_step, precision_}, sources,
                 strengths);
}

void Leapfrog::commit(const DeviceState& state, double time_step, const cl::Buffer& sources) {
  const Share share = state.share();
  device_.launch(commit_, {share.count}, sources, state.next_forces(), state.next_smoothing(), share.first,
                 share.count, Real{time_step, precision_}, state[Column::position], state[Column::velocity],
                 state[Column::force], state[Column::smoothing]);
}

}  // namespace polyglow
