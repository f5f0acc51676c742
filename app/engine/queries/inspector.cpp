#include "app/engine/queries/inspector.hpp"

#include <cmath>

#include "app/engine/frames/first_view.hpp"
#include "app/engine/queries/queries.hpp"

namespace polyglow {

Readings Inspector::read(std::span<const std::size_t> input_indices) {
  Readings readings;
  recovery_.run([&] { readings = publisher_.read(input_indices); });
  return readings;
}

Readings Inspector::read_landmarks() {
  return read(choose_landmarks(input()));
}

std::vector<glm::dvec3> Inspector::landmarks() {
  std::vector<SampledParticle> sample;
  recovery_.run([&] { sample = sample_particles(workers_, choose_landmarks(input())); });
  std::vector<glm::dvec3> points;
  for (const SampledParticle& particle : sample) {
    const glm::dvec3 point = publisher_.system().units.from_device(particle.position());
    if (std::isfinite(point.x + point.y + point.z)) points.push_back(point);
  }
  for (const TrailMark& mark : publisher_.trail()) {
    for (const Reading& body : *mark.bodies) points.push_back(body.particle.position);
  }
  return points.empty() ? initial_landmarks_ : points;
}

std::vector<float> Inspector::drawn_lengths() {
  const auto lengths = std::make_shared<std::vector<float>>(input().count());
  recovery_.run([&] {
    workers_.pool().each([lengths](Worker& worker) { worker.drawing().copy_smoothing_lengths(*lengths); });
  });
  workers_.cluster().sum(*lengths);
  return *lengths;
}

std::optional<std::size_t> Inspector::particle_at(const View& view, glm::dvec2 pixel) {
  std::optional<std::size_t> found;
  recovery_.run([&] { found = find_particle_at(workers_, view, publisher_.marking().marks(), pixel); });
  return found;
}

void Inspector::follow(std::optional<std::size_t> input_index) {
  publisher_.follow(input_index < input().count() ? input_index : std::nullopt);
  publish_again();
}

void Inspector::publish_again() {
  recovery_.run([&] { publisher_.publish(Instant(publisher_.instant())); });
}

std::size_t Inspector::tag(const TagQuery& query, const View& view) {
  Tag found;
  recovery_.run([&] { found = select_particles(workers_, query, view, publisher_.marking().marks()); });
  const std::size_t place = publisher_.marking().add(std::move(found));
  publish_again();
  return place;
}

void Inspector::remove_tag(std::size_t place) {
  publisher_.marking().remove(place);
  publish_again();
}

void Inspector::prepare_for(Colouring colouring, const Look& look) {
  const bool new_labels = publisher_.show_labels(look.labels);
  if (publisher_.marking().show_field(input(), colouring == Colouring::field ? look.field : "") || new_labels)
    publish_again();
}

void Inspector::set_first_view(const Snapshot& input) {
  view_settings_ = input.view_settings;
  initial_landmarks_ = first_landmarks(input);
}

}  // namespace polyglow
