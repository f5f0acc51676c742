// Runs a Simulation to a step or a time, and reads its results.
#pragma once

#include <cstring>

#include "app/engine/simulation.hpp"

namespace polyglow {

inline void run_to(Simulation& simulation, std::uint64_t step) {
  while (simulation.step() < step) simulation.advance(step - simulation.step());
}

inline void run_until(Simulation& simulation, double time) {
  while (simulation.advance_towards(time, 100'000) > 0) {
  }
}

inline std::pair<Particles, Totals> outcome(Simulation& simulation, std::uint64_t step) {
  run_to(simulation, step);
  return {simulation.particles(), simulation.measure().value()};
}

/// Returns the solver's smoothing lengths in the input's order and units. They are 0 until the solver has
/// computed them.
inline std::vector<double> smoothing_lengths_of(Simulation& simulation) {
  const std::shared_ptr<const HostState> state = simulation.capture().value().state();
  std::vector<double> lengths(state->count());
  for (std::size_t row = 0; row < state->count(); ++row) {
    float length = 0;
    std::memcpy(&length, state->row(Column::smoothing, row), sizeof length);
    lengths[state->input_index(row)] = length * state->units().length;
  }
  return lengths;
}

/// Runs particles to a time on one worker.
inline Particles particles_at(double time, Particles start, const Parameters& parameters) {
  Simulation simulation({std::move(start)}, parameters, list_devices(), {{0}});
  run_until(simulation, time);
  return simulation.particles();
}

}  // namespace polyglow
