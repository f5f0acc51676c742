#include "compute/gravity/leapfrog.hpp"

namespace polyglow {
namespace {

using AlarmWords = std::array<cl_uint, 1 + ALARM_QUANTITIES>;
constexpr cl_uint silent = CL_UINT_MAX;

}  // namespace

Leapfrog::Leapfrog(const Device& device, Precision precision)
    : device_(device),
      precision_(precision),
      program_(device.build("leapfrog.cl", precision)),
      predict_(program_, "predict"),
      commit_(program_, "commit"),
      alarm_(device.allocate(sizeof(AlarmWords))) {
  device.fill(alarm_, silent, 0, sizeof(AlarmWords));
}

void Leapfrog::predict(const DeviceState& state, double time_step) {
  device_.launch(predict_, {state.count()}, state[Column::position], state[Column::velocity],
                 state[Column::force], state.count(), Real{time_step, precision_}, state.next_positions(),
                 state.strengths(), state[Column::label], steps_, alarm_);
}

void Leapfrog::commit(const DeviceState& state, double time_step) {
  device_.launch(commit_, {state.rows()}, state.next_positions(), state.next_forces(), state.next_smoothing(),
                 state.rows(), Real{time_step, precision_}, state[Column::position], state[Column::velocity],
                 state[Column::force], state[Column::smoothing], state[Column::label], steps_++, alarm_);
}

std::optional<Alarm> Leapfrog::take_alarm() {
  steps_ = 0;
  const auto words = device_.read<AlarmWords>(alarm_, 0);
  for (cl_uint quantity = 0; quantity < ALARM_QUANTITIES; ++quantity) {
    if (words.at(1 + quantity) == silent) continue;
    device_.fill(alarm_, silent, 0, sizeof words);
    return Alarm{words[0], static_cast<Alarm::Quantity>(quantity), words.at(1 + quantity)};
  }
  return std::nullopt;
}

}  // namespace polyglow
