#include "app/engine/recovery/capture.hpp"

#include <algorithm>
#include <glm/geometric.hpp>
#include <utility>

#include "app/engine/frames/first_view.hpp"
#include "compute/model/large_list.hpp"
#include "compute/model/physics/softening.hpp"
#include "compute/particles/row_exchange.hpp"

namespace polyglow {

namespace {

/// Whether 32-bit reals could change the distance of some particle from a massive one by a thousandth.
bool has_pair_beyond_single(const Snapshot& system) {
  if (count_massive(system) > 100'000'000 / system.count()) return true;
  std::vector<std::size_t> massive;
  for (std::size_t row = 0; row < system.particles.size(); ++row) {
    if (system.particles[row].mass > 0) massive.push_back(system.first() + row);
  }
  massive = system.ranks().gather(massive);
  const Particles bodies = pick_particles(system, massive);
  const std::size_t first = system.first();
  bool found = false;
  for (std::size_t k = 0; k < bodies.size() && !found; ++k) {
    const double least = 1e-4 * glm::length(bodies[k].position);
    for (std::size_t row = 0; row < system.particles.size() && !found; ++row)
      found = first + row != massive[k] &&
              glm::distance(system.particles[row].position, bodies[k].position) < least;
  }
  return system.ranks().any(found);
}

}  // namespace

Capture Capture::in_slices(Communicator& ranks) const {
  Capture sliced = *this;
  sliced.use(ranks);
  if (ranks.place().size == 1) return sliced;
  const Slice slice = input_->slice();
  sliced.state_ = std::make_shared<const HostState>(
      slice.divided() ? exchange_rows(*state_, ranks,
                                      [&](std::size_t row) { return slice.owner(state_->input_index(row)); })
                      : gather_rows(*state_, ranks, [](std::size_t /*row*/) { return true; }));
  return sliced;
}

std::optional<Capture> Capture::to_write(Communicator& ranks) const {
  if (input_->division || ranks.place().size == 1) return in_slices(ranks);
  Capture whole = *this;
  whole.state_ =
      std::make_shared<const HostState>(exchange_rows(*state_, ranks, [](std::size_t /*row*/) { return 0; }));
  return ranks.is_root() ? std::optional(whole) : std::nullopt;
}

bool Capture::needs_doubles(const Snapshot& snapshot) const {
  if (parameters_.precision != Precision::fp64) return run_state_.extended;
  // Many readers take only 32-bit reals, so the precision that a run chose for itself is no reason.
  return !parameters_.automatic.precision || has_pair_beyond_single(snapshot);
}

/// Returns the input, divided among the capture's own ranks.
Snapshot Capture::copy_input() const {
  Snapshot input;
  ranks_->together([&] {
    reserve_large(input.particles, input_->particles.size());
    input = *input_;
  });
  if (input.division) input.division = Slice(input.count(), *ranks_);
  return input;
}

/// Brings a copy of the input to the captured step.
Snapshot Capture::updated(Snapshot snapshot) const {
  // A redshift that is kept has the digits that the input gave it.
  if (std::exchange(snapshot.time, run_state_.clock.time) != run_state_.clock.time &&
      parameters_.box.comoving())
    snapshot.cosmology.value().redshift = redshift_at(snapshot.time);
  record_softenings(snapshot, parameters_);
  // A snapshot that is only drawn or converted is no run, and has no lineage.
  snapshot.restart = snapshot.lineage.empty()
                         ? nullptr
                         : std::make_shared<Restart>(Restart{parameters_, {}, {run_state_.clock}});
  if (std::exchange(snapshot.gravitational_constant, parameters_.gravitational_constant) !=
      parameters_.gravitational_constant)
    snapshot.units.reset();
  if (has_moved(run_state_, *input_)) {
    state_->unpack(snapshot.particles, snapshot.first(), parameters_.box,
                   peculiar_factor(snapshot, snapshot.time));
    // If it has moved as an isolated system, yt would pass over the particles that have left the box.
    if (!snapshot.periodic) snapshot.box_size = 0;
  }
  return snapshot;
}

Snapshot Capture::snapshot(bool potentials, bool accelerations) const {
  if (!state_) return *input_;
  Snapshot snapshot = updated(copy_input());
  if (!potentials && !accelerations) return snapshot;
  ranks_->together([&] {
    for (const Force& force : state_->forces(snapshot.first())) {
      if (potentials) snapshot.potentials.push_back(force.potential);
      if (accelerations) snapshot.accelerations.push_back(force.acceleration);
    }
  });
  return snapshot;
}

Snapshot Capture::checkpoint() const {
  if (!state_) return *input_;
  Snapshot input = copy_input();
  auto restart = std::make_shared<Restart>(
      Restart{parameters_, state_->units(), run_state_, {first_spacings(input), first_landmarks(input)}});
  restart->run_state.kicked = false;
  ranks_->together([&] { state_->save(*restart, input.first()); });
  Snapshot checkpoint = updated(std::move(input));
  // A checkpoint keeps the input's own softenings, since other parameters may use them differently.
  ranks_->together([&] { checkpoint.softenings = input_->softenings; });
  checkpoint.restart = std::move(restart);
  return checkpoint;
}

}  // namespace polyglow
