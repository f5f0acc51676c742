#include "app/engine/frames/frame_publisher.hpp"

#include <cmath>

#include "app/engine/queries/queries.hpp"
#include "compute/model/analysis/orbital_elements.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {

void FramePublisher::describe(DisplayedSystem system) {
  if (system_.input && system_.input != system.input) {
    marking_.carry_over(*system_.input, *system.input);
    anchors_.reset();
    bodies_.reset();
  }
  system_ = std::move(system);
}

bool FramePublisher::has_trails() const {
  return workers_.all_draw() && system_.input->count() <= most_bodies;
}

Readings FramePublisher::read(std::span<const std::size_t> input_indices) {
  const auto& [input, units, palette, constant] = system_;
  const Particles particles = pick_particles(*input, input_indices);
  Readings readings;
  for (const SampledParticle& sampled : sample_particles(workers_, input_indices, true)) {
    Reading& reading = readings.emplace_back(Reading{sampled.input_index, particles[readings.size()],
                                                     sampled.acceleration * units.acceleration()});
    reading.particle.position = units.from_device(sampled.position());
    reading.particle.velocity = sampled.velocity * units.velocity();
    if (palette->summaries.empty() || sampled.smoothing == 0) continue;
    const ComponentSummary& component = palette->summaries[reading.particle.component.index()];
    reading.density = component.mass / static_cast<double>(component.count) /
                      std::pow(sampled.smoothing * units.length / lengths_per_spacing, 3);
  }
  return readings;
}

std::optional<WatchedOrbit> FramePublisher::orbit_of_followed() {
  if (!bodies_)
    bodies_ = system_.input->cosmology ? std::vector<std::size_t>() : bodies_with_orbits(*system_.input);
  if (bodies_->empty()) return std::nullopt;
  std::vector<std::size_t> indices = *bodies_;
  if (!std::ranges::binary_search(indices, *followed_))
    indices.insert(std::ranges::lower_bound(indices, *followed_), *followed_);
  const Readings readings = read(indices);
  Particles bodies;
  for (const Reading& reading : readings) bodies.push_back(reading.particle);
  for (const BodyOrbit& orbit : find_orbits(indices, bodies, system_.gravitational_constant)) {
    if (orbit.body == *followed_)
      return WatchedOrbit{orbit, *std::ranges::find(readings, orbit.primary, &Reading::input_index)};
  }
  return std::nullopt;
}

FrameInfo FramePublisher::collect(std::uint64_t step) {
  FrameInfo info{.palette = system_.palette, .marks = marking_.marks()};
  if (followed_) {
    info.watched = read({&*followed_, 1}).at(0);
    info.orbit = orbit_of_followed();
  }
  if (labelled_) {
    if (!anchors_) anchors_.emplace(*system_.input, *system_.palette);
    info.labels = anchors_->labels(read(anchors_->indices()));
  }
  if (has_trails())
    info.trail = {
        {step, std::make_shared<const Readings>(read(spread_indices(system_.input->count(), most_bodies)))}};
  return info;
}

void FramePublisher::publish(FrameInfo info, const Instant& instant) {
  if (!info.trail.empty()) {
    // The newest mark goes if it lies between two strides. So do the marks of steps that were lost and are
    // being repeated.
    while (instant.trail_stride > 0 && !trail_.empty() &&
           (trail_.back().step >= instant.step ||
            (trail_.size() > 1 && trail_.back().step % instant.trail_stride != 0)))
      trail_.pop_back();
    trail_.push_back(info.trail.back());
    if (trail_.size() > FrameInfo::longest_trail) trail_.pop_front();
    info.trail = trail_;
  }
  info.time = instant.time;
  instant_ = instant;
  info_ = std::make_shared<const FrameInfo>(std::move(info));
  workers_.frames().show(instant.step, info_);
}

}  // namespace polyglow
