#include "app/engine/frames/developing.hpp"

#include <glm/gtc/color_space.hpp>

#include "compute/model/parameters.hpp"
#include "compute/model/statistics.hpp"
#include "kernels/common/constants.h"

namespace polyglow {
namespace {

constexpr glm::vec3 wide_weights{WIDE_STEP, 1, 1 / WIDE_STEP};

/// The density for which a pixel holds 1.
double density_unit(const FrameRequest& ticket) {
  return ticket.moment->palette->mass / std::pow(ticket.view.camera.span(), 2);
}

Grade grade_for(const FrameRequest& ticket, double stops) {
  const View& view = ticket.view;
  Grade grade{.stops = static_cast<float>(stops),
              .metered = ticket.moment->palette->body_components.empty(),
              .bloom = static_cast<float>(view.look.bloom)};
  if (!has_colour_map(view.colouring)) return grade;
  const auto colours = colours_of(view.look.map_for(view.colouring));
  grade.colour_map.assign(colours.begin(), colours.end());
  grade.kind = Grade::Kind::quantity;
  // Bloom carries a value to where it does not hold.
  grade.bloom /= 4;
  // A quantity is exposed for its faint parts, and bodies have none.
  if (!grade.metered) grade.stops -= 2.5F;
  if (view.colouring != Colouring::projected_density) return grade;
  grade.kind = Grade::Kind::density;
  grade.weights = wide_weights;
  if (view.look.range && density_unit(ticket) > 0)
    grade.range = glm::log2(*view.look.range / density_unit(ticket));
  return grade;
}

void draw_trail(Compositor& compositor, const FrameRequest& ticket, std::size_t body, glm::vec3 ink) {
  const View& view = ticket.view;
  const std::deque<TrailMark>& trail = ticket.moment->trail;
  const auto height = static_cast<float>(view.height);
  std::vector<StrokePoint> points;
  const auto draw = [&] { compositor.stroke(std::exchange(points, {}), std::max(height / 240, 2.5F)); };
  for (std::size_t mark = 0; mark < trail.size(); ++mark) {
    const auto place = view.camera.place_of(
        trail[mark].bodies->at(body).place_after(mark + 1 == trail.size() ? view.lead : 0));
    const float youth = 1 - static_cast<float>(trail.size() - 1 - mark) / FrameInfo::longest_trail;
    if (!place) draw();
    if (place)
      points.push_back(
          {glm::vec2(view.width, view.height) / 2.0F + glm::vec2(*place) * height, ink * (0.85F * youth)});
  }
  draw();
}

void draw_trails(Compositor& compositor, const FrameRequest& ticket) {
  const View& view = ticket.view;
  if (ticket.moment->trail.empty() || !view.look.trails || view.colouring == Colouring::projected_density)
    return;
  const Palette palette = dressed(*ticket.moment->palette, view.look);
  for (std::size_t body = 0; body < palette.body_components.size(); ++body) {
    const glm::vec3 light = palette.components[body].light;
    const float peak = std::max({light.x, light.y, light.z});
    if (peak > 0)
      draw_trail(
          compositor, ticket, body,
          view.colouring == Colouring::component ? glm::convertLinearToSRGB(light / peak) : glm::vec3(0.5F));
  }
}

Solid solid_for(const Obstacle& obstacle, const Camera& camera) {
  const glm::dquat turn = glm::inverse(camera.orientation);
  const auto seen = [&](glm::dvec3 point) { return turn * (point - camera.eye()) / camera.distance; };
  if (obstacle.shape == Shape::sphere)
    return {{seen(obstacle.position), obstacle.radius / camera.distance}, {}, {}};
  // The grid lies still on the plane, about its crossing that is nearest to the target.
  const glm::dvec3 normal = glm::normalize(obstacle.normal);
  const glm::dvec3 row = glm::normalize(
      glm::cross(normal, std::abs(normal.y) < 0.9 ? glm::dvec3(0, 1, 0) : glm::dvec3(0, 0, 1)));
  const double tile = std::exp2(std::round(std::log2(camera.distance / 14)));
  glm::dvec3 middle = obstacle.position;
  for (const glm::dvec3 axis : {row, glm::cross(normal, row)})
    middle += axis * (tile * std::round(glm::dot(camera.target - obstacle.position, axis) / tile));
  return {{seen(middle), 0}, {turn * normal, tile / camera.distance}, {turn * row, 0}};
}

void draw_obstacles(Compositor& compositor, const FrameRequest& ticket) {
  if (ticket.view.colouring == Colouring::projected_density) return;
  std::vector<Solid> solids;
  for (const Obstacle& obstacle : ticket.moment->palette->obstacles)
    solids.push_back(solid_for(obstacle, ticket.view.camera));
  if (!solids.empty()) compositor.show_solids(solids, static_cast<float>(Camera::focal_length));
}

}  // namespace

void develop(Compositor& compositor, const FrameRequest& ticket, double stops) {
  compositor.develop(grade_for(ticket, stops));
  draw_obstacles(compositor, ticket);
  draw_trails(compositor, ticket);
}

DensityMap read_density(const Compositor& compositor, const FrameRequest& ticket) {
  const std::vector<float> sums = compositor.read_sum();
  DensityMap map{static_cast<std::size_t>(ticket.view.width),
                 static_cast<std::size_t>(ticket.view.height),
                 ticket.view.camera.span() / ticket.view.height,
                 {}};
  const glm::dvec3 weights = glm::dvec3(wide_weights) * density_unit(ticket);
  map.values.reserve(map.width * map.height);
  for (std::size_t row = map.height; row > 0; --row) {
    for (std::size_t at = 4 * (row - 1) * map.width; at < 4 * row * map.width; at += 4)
      map.values.push_back(glm::dot(glm::dvec3(sums[at], sums[at + 1], sums[at + 2]), weights));
  }
  return map;
}

glm::dvec2 fit_range(const Readings& sample, Colouring colouring, const Look& look) {
  std::vector<double> values;
  for (const auto& [index, particle, acceleration, density] : sample) {
    const double value = colouring == Colouring::speed  ? glm::length(particle.velocity)
                         : colouring == Colouring::mass ? particle.mass
                                                        : density;
    if (std::isnormal(value) && !look.of(particle.component.index()).hidden) values.push_back(value);
  }
  if (values.empty()) return {is_logarithmic(colouring) ? 0.1 : 0, 1};
  const glm::dvec2 range(quantile(values, 0.03), quantile(values, 0.99));
  const glm::dvec2 wide = range.y > 1.2 * range.x ? range : range * glm::dvec2(0.5, 2);
  return {round_to_two_digits(wide.x), round_to_two_digits(wide.y)};
}

glm::dvec2 fit_range(const DensityMap& map) {
  const double peak = round_to_two_digits(quantile(map.values, 0.99995));
  return (std::isnormal(peak) ? peak : 1) * glm::dvec2(1e-4, 1);
}

}  // namespace polyglow
