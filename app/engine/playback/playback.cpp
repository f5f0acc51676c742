#include "app/engine/playback/playback.hpp"

#include <algorithm>

#include "app/engine/frames/frame_schedule.hpp"

namespace polyglow {
namespace {

/// Returns an interval in which the snapshot stands still, in units that serve the whole series.
std::shared_ptr<const SnapshotInterval> first_interval(Snapshot first, const Deployment& workers) {
  check_memory(first.particles.size(), playback_footprint(), workers.plan(), workers.devices());
  Units units = choose_units(first, first.gravitational_constant, 0);
  if (first.periodic) units = units_in_box(units, extent_of_box(first), first.gravitational_constant);
  const auto prepared = std::make_shared<const PreparedSnapshot>(std::move(first), units, 0);
  return std::make_shared<const SnapshotInterval>(prepared, *prepared);
}

}  // namespace

Playback::Playback(Snapshot first, Series series, std::vector<DeviceInfo> devices, const WorkerPlan& plan,
                   const Screen& screen, FaultPolicy fault_policy)
    : ParticleSystem(std::move(devices), plan, screen, single_process(), std::move(fault_policy)),
      interval_(first_interval(std::move(first), workers_)),
      reader_(std::move(series), interval_->from) {
  set_interval(interval_);
  inspector().set_first_view(*snapshot());
  recovery_.start();
}

void Playback::set_interval(std::shared_ptr<const SnapshotInterval> interval) {
  interval_ = std::move(interval);
  publisher_.describe({snapshot(),
                       interval_->to.units(),
                       {interval_, &interval_->from->palette},
                       snapshot()->gravitational_constant});
}

void Playback::start_workers() {
  // Each interval brings its own palette.
  workers_.start({units(), nullptr});
  redistribute();
}

void Playback::redistribute() {
  workers_.divide(count(), footprint());
  publisher_.hold();
  const WorkerLoad load{{interval_, &interval_->from->state}, workers_.decomposition().partition()};
  workers_.pool().each([interval = interval_, phase = phase_, load](Worker& worker) {
    worker.load(load);
    worker.drawing().load_interval(interval, load.partition[worker.number()]);
    worker.drawing().set_phase(phase);
  });
  publisher_.publish({.time = time()});
}

bool Playback::wait_for(double position, const std::stop_token& stop) {
  return reader_.interval(split_position(std::clamp(position, 0.0, end())).whole, stop) != nullptr;
}

bool Playback::show(double position, const std::stop_token& stop) {
  const SplitPosition place = split_position(std::clamp(position, 0.0, end()));
  const std::shared_ptr<const SnapshotInterval> interval = reader_.interval(place.whole, stop);
  if (!interval) return false;
  const Snapshot& next = interval->from->snapshot;
  if (next.time + place.fraction * interval->time_span < time() || next.particles.size() != count())
    publisher_.clear_trail();

  if (interval == interval_) {
    phase_ = place.fraction;
    recovery_.run([&] {
      publisher_.hold();
      workers_.pool().each([phase = phase_](Worker& worker) { worker.drawing().set_phase(phase); });
      publisher_.publish({.time = time()});
    });
    return true;
  }

  check_memory(next.particles.size(), footprint(), plan(), workers_.devices());
  // The followed particle may have another place in the next snapshot, or none.
  if (const auto followed = publisher_.followed()) {
    const auto same = std::ranges::find(next.particles, snapshot()->particles[*followed].id, &Particle::id);
    publisher_.follow(same == next.particles.end()
                          ? std::nullopt
                          : std::optional<std::size_t>(same - next.particles.begin()));
  }
  phase_ = place.fraction;
  set_interval(interval);
  recovery_.run([&] { redistribute(); });
  return true;
}

}  // namespace polyglow
