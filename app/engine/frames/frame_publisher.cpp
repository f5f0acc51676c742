#include "app/engine/frames/frame_publisher.hpp"

#include <cmath>

#include "app/engine/queries/queries.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {

bool FramePublisher::has_trails() const {
  return workers_.all_draw() && system_.input->count() <= most_bodies;
}

Readings FramePublisher::read(std::span<const std::size_t> input_indices) {
  const auto& [input, units, palette] = system_;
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

FrameInfo FramePublisher::collect(std::uint64_t step) {
  FrameInfo info{.palette = system_.palette};
  if (followed_) info.watched = read({&*followed_, 1}).at(0);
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
