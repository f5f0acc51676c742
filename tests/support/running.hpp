#pragma once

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

/// On one worker.
inline Particles particles_at(double time, Particles start, const Parameters& parameters) {
  Simulation simulation({std::move(start)}, parameters, list_devices(), {{0}});
  run_until(simulation, time);
  return simulation.particles();
}

}  // namespace polyglow
