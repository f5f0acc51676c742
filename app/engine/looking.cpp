// What a simulation tells those who look at it, and how it shows snapshots in place of its own state.
#include "app/engine/frames/first_look.hpp"
#include "app/engine/playback/snapshot_interval.hpp"
#include "app/engine/simulation.hpp"
#include "app/engine/workers/placement/memory_budget.hpp"
#include "app/engine/workers/worker_pool.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {

std::shared_ptr<const Palette> Simulation::palette() const {
  if (interval_) return {interval_, &interval_->from->palette};
  return {configuration_->owner, &configuration_->palette};
}

Readings Simulation::take_readings(std::span<const std::size_t> input_indices) {
  const auto colours = palette();
  Readings readings;
  for (const SampledParticle& specimen : pick(input_indices, true)) {
    Reading& reading =
        readings.emplace_back(Reading{specimen.input_index, input_->particles[specimen.input_index],
                                      specimen.acceleration * units_.acceleration()});
    reading.particle.position = units_.from_device(specimen.position);
    reading.particle.velocity = specimen.velocity * units_.velocity();
    if (colours->census.empty() || specimen.smoothing == 0) continue;
    const ComponentSummary& census = colours->census[reading.particle.component.index()];
    reading.density = census.mass / static_cast<double>(census.count) /
                      std::pow(specimen.smoothing * units_.length / lengths_per_spacing, 3);
  }
  return readings;
}

Readings Simulation::read(std::span<const std::size_t> input_indices) {
  Readings readings;
  surviving([&] { readings = take_readings(input_indices); });
  return readings;
}

Readings Simulation::survey() {
  return read(landmark_indices_);
}

std::vector<glm::dvec3> Simulation::landmarks() {
  std::vector<SampledParticle> samples;
  surviving([&] { samples = pick(landmark_indices_); });
  std::vector<glm::dvec3> points;
  for (const SampledParticle& specimen : samples) {
    const glm::dvec3 point = units_.from_device(specimen.position);
    if (std::isfinite(point.x + point.y + point.z)) points.push_back(point);
  }
  for (const TrailMark& mark : trail_) {
    for (const Reading& body : *mark.bodies) points.push_back(body.particle.position);
  }
  return points.empty() ? initial_landmarks() : points;
}

std::vector<glm::dvec3> Simulation::initial_landmarks() const {
  return first_landmarks(*origin_);
}

std::vector<float> Simulation::drawn_lengths() {
  const auto lengths = std::make_shared<std::vector<float>>(count());
  surviving([&] { pool_->each([lengths](Worker& worker) { worker.copy_lengths(*lengths); }); });
  return *lengths;
}

std::optional<std::size_t> Simulation::particle_at(const View& view, glm::dvec2 pixel) {
  std::vector<float> handicaps(component_count);
  for (std::size_t component = 0; component < component_count; ++component) {
    const bool dark = component % type_count == static_cast<std::size_t>(ParticleType::halo);
    handicaps[component] = view.look.of(component).hidden ? 1 : dark ? 0.7F : 0;
  }
  std::vector<Hit> hits;
  surviving([&] {
    hits.clear();
    for (const auto& hit :
         pool_->ask([=](Worker& worker) { return worker.point_at(view, pixel, handicaps); })) {
      if (hit) hits.push_back(*hit);
    }
    hits = cluster_.gather(hits);
  });
  return hits.empty() ? std::nullopt : std::optional<std::size_t>(std::ranges::min(hits).input_index);
}

void Simulation::watch(std::optional<std::size_t> input_index) {
  watched_ = input_index < count() ? input_index : std::nullopt;
  surviving([&] { show(glance(step())); });
}

/// Steps between the marks of a trail: a small part of the time in which the bodies cross their system.
std::uint64_t Simulation::trail_stride() const {
  const double steps = 0.02 * units_.crossing_time(palette()->mass) / parameters_.time_step;
  // With surroundings, the bodies' own mass may say nothing of their pace.
  return static_cast<std::uint64_t>(
      std::clamp(std::ceil(steps), 1.0, parameters_.external_forces.empty() ? 1e9 : 4));
}

/// Asks the workers, who hold the state of that step, for what a picture needs of the host.
FrameInfo Simulation::glance(std::uint64_t at) {
  FrameInfo moment{.palette = palette()};
  if (watched_) moment.watched = take_readings({&*watched_, 1}).at(0);
  if (has_trails())
    moment.trail = {
        {at, std::make_shared<const Readings>(take_readings(spread_indices(count(), most_bodies)))}};
  return moment;
}

/// Where no worker has all the positions, gives each the sample for its smoothing lengths.
void Simulation::share_sample() {
  const Gravity& gravity = configuration_->gravity;
  if (!all_draw_ || division_->roster().size() == 1 || gravity.solver == SolverKind::tree ||
      gravity.shares_positions())
    return;
  pool_->each(
      [sample = pick(Neighbourhood::sample_indices(count()))](Worker& worker) { worker.set_sample(sample); });
}

void Simulation::show(FrameInfo moment) {
  if (!moment.trail.empty()) {
    // Those of steps that were lost are made again.
    while (!interval_ && !trail_.empty() &&
           (trail_.back().step >= step() || (trail_.size() > 1 && trail_.back().step % trail_stride() != 0)))
      trail_.pop_back();
    trail_.push_back(moment.trail.back());
    if (trail_.size() > FrameInfo::longest_trail) trail_.pop_front();
    moment.trail = trail_;
  }
  moment.time = shown_time();
  moment_ = std::make_shared<const FrameInfo>(std::move(moment));
  configuration_->frames.show(step(), moment_);
}

double Simulation::shown_time() const {
  return time() + (interval_ ? phase_ * interval_->time_span : 0);
}

void Simulation::play(const std::shared_ptr<const SnapshotInterval>& interval, double phase) {
  const Snapshot& snapshot = interval->from->snapshot;
  if (snapshot.time + phase * interval->time_span < shown_time() || snapshot.particles.size() != count())
    trail_.clear();
  if (interval == interval_) {
    phase_ = phase;
    surviving([&] {
      configuration_->frames.hold();
      pool_->each([phase](Worker& worker) { worker.set_phase(phase); });
      show(glance(step()));
    });
    return;
  }
  check_memory(snapshot.particles.size(), parameters_, plan_, devices_, cluster_);
  if (watched_) {
    const auto same = std::ranges::find(snapshot.particles, input_->particles[*watched_].id, &Particle::id);
    watched_ = same == snapshot.particles.end()
                   ? std::nullopt
                   : std::optional<std::size_t>(same - snapshot.particles.begin());
  }
  interval_ = interval;
  phase_ = phase;
  input_ = {interval, &snapshot};
  landmark_indices_ = choose_landmarks(snapshot.particles);
  recovery_store_.restart(std::make_shared<HostState>(interval->from->state),
                          {.clock = {.epoch_time = snapshot.time, .time = snapshot.time}});
  go_back();
  surviving([&] { share_out(plan_); });
}

}  // namespace polyglow
