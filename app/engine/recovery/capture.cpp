#include "app/engine/recovery/capture.hpp"

#include <algorithm>
#include <glm/geometric.hpp>
#include <utility>

#include "app/engine/frames/first_view.hpp"
#include "compute/model/physics/softening.hpp"

namespace polyglow {

namespace {

/// Whether 32-bit reals could change the distance of some particle from a massive one by a thousandth.
bool has_pair_beyond_single(const Particles& particles) {
  if (count_massive(particles) * particles.size() > 100'000'000) return true;
  return std::ranges::any_of(particles, [&](const Particle& body) {
    const double least = 1e-4 * glm::length(body.position);
    return body.mass > 0 && std::ranges::any_of(particles, [&](const Particle& other) {
             return &other != &body && glm::distance(other.position, body.position) < least;
           });
  });
}

}  // namespace

bool Capture::needs_doubles(const Particles& particles) const {
  if (parameters_.precision != Precision::fp64) return run_state_.extended;
  // Many readers take only 32-bit reals, so the precision that a run chose for itself is no reason.
  return !parameters_.automatic.precision || has_pair_beyond_single(particles);
}

Snapshot Capture::snapshot(bool potentials, bool accelerations) const {
  Snapshot snapshot = *input_;
  if (!state_) return snapshot;
  record_softenings(snapshot, parameters_);
  // A snapshot that is only drawn or converted is no run, and has no lineage.
  snapshot.restart = snapshot.lineage.empty()
                         ? nullptr
                         : std::make_shared<Restart>(Restart{parameters_, {}, {run_state_.clock}});
  snapshot.time = run_state_.clock.time;
  if (std::exchange(snapshot.gravitational_constant, parameters_.gravitational_constant) !=
      parameters_.gravitational_constant)
    snapshot.units.reset();
  if (run_state_.clock.step != step_of(*input_)) {
    state_->unpack(snapshot.particles);
    // It has moved as an isolated system, and yt would pass over the particles that have left the box.
    snapshot.box_size = 0;
  }
  if (!potentials && !accelerations) return snapshot;
  for (const Force& force : state_->forces()) {
    if (potentials) snapshot.potentials.push_back(force.potential);
    if (accelerations) snapshot.accelerations.push_back(force.acceleration);
  }
  return snapshot;
}

Snapshot Capture::checkpoint() const {
  if (!state_) return *input_;
  auto restart = std::make_shared<Restart>(
      Restart{parameters_, state_->units(), run_state_, {first_spacings(*input_), first_landmarks(*input_)}});
  state_->save(*restart);
  Snapshot whole = snapshot();
  // A checkpoint keeps the input's own softenings, since other parameters may use them differently.
  whole.softenings = input_->softenings;
  whole.restart = std::move(restart);
  return whole;
}

}  // namespace polyglow
