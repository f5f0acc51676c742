#include "app/engine/frames/finishing.hpp"

#include <algorithm>
#include <glm/gtc/color_space.hpp>
#include <numeric>

#include "compute/model/parameters.hpp"
#include "compute/model/statistics.hpp"
#include "kernels/common/constants.h"

namespace polyglow {
namespace {

constexpr glm::vec3 wide_weights{WIDE_STEP, 1, 1 / WIDE_STEP};

/// The density for which a pixel holds 1.
double density_unit(const FrameRequest& frame) {
  return frame.info->palette->mass / std::pow(frame.view.camera.span(), 2);
}

ToneMapping tone_mapping_for(const FrameRequest& frame, double stops) {
  const View& view = frame.view;
  ToneMapping mapping{.stops = static_cast<float>(stops),
                      .metered = frame.info->palette->body_components.empty(),
                      .bloom = static_cast<float>(view.look.bloom)};
  if (!has_colour_map(view.colouring)) return mapping;
  const auto colours = colours_of(view.look.map_for(view.colouring));
  mapping.colour_map.assign(colours.begin(), colours.end());
  mapping.kind = ToneMapping::Kind::quantity;
  // Bloom spreads a value to where it does not hold, so there is less of it.
  mapping.bloom /= 4;
  // A quantity is exposed to show its faint parts, and single bodies have none.
  if (!mapping.metered) mapping.stops -= 2.5F;
  if (view.colouring != Colouring::projected_density) return mapping;
  mapping.kind = ToneMapping::Kind::density;
  mapping.weights = wide_weights;
  if (view.look.range && density_unit(frame) > 0)
    mapping.range = glm::log2(*view.look.range / density_unit(frame));
  return mapping;
}

void draw_trail(Compositor& compositor, const FrameRequest& frame, std::size_t body, glm::vec3 colour) {
  const View& view = frame.view;
  const std::deque<TrailMark>& trail = frame.info->trail;
  const auto height = static_cast<float>(view.height);
  std::vector<StrokePoint> points;
  const auto draw = [&] { compositor.stroke(std::exchange(points, {}), std::max(height / 240, 2.5F)); };
  for (std::size_t mark = 0; mark < trail.size(); ++mark) {
    const auto place = view.camera.place_of(
        trail[mark].bodies->at(body).place_after(mark + 1 == trail.size() ? view.lead : 0));
    const float brightness = 1 - static_cast<float>(trail.size() - 1 - mark) / FrameInfo::longest_trail;
    if (!place) draw();
    if (place)
      points.push_back({glm::vec2(view.width, view.height) / 2.0F + glm::vec2(*place) * height,
                        colour * (0.85F * brightness)});
  }
  draw();
}

void draw_trails(Compositor& compositor, const FrameRequest& frame) {
  const View& view = frame.view;
  if (frame.info->trail.empty() || !view.look.trails || view.colouring == Colouring::projected_density)
    return;
  const Palette palette = with_look(*frame.info->palette, view.look);
  for (std::size_t body = 0; body < palette.body_components.size(); ++body) {
    const glm::vec3 light = palette.components[body].light;
    const float peak = std::max({light.x, light.y, light.z});
    if (peak > 0)
      draw_trail(
          compositor, frame, body,
          view.colouring == Colouring::component ? glm::convertLinearToSRGB(light / peak) : glm::vec3(0.5F));
  }
}

ObstacleShape solid_for(const Obstacle& obstacle, const Camera& camera) {
  const glm::dquat turn = glm::inverse(camera.orientation);
  const auto in_camera_frame = [&](glm::dvec3 point) {
    return turn * (point - camera.eye()) / camera.distance;
  };
  if (obstacle.shape == Shape::sphere)
    return {{in_camera_frame(obstacle.position), obstacle.radius / camera.distance}, {}, {}};
  // The grid lies still on the plane, about its crossing that is nearest to the target.
  const glm::dvec3 normal = glm::normalize(obstacle.normal);
  const glm::dvec3 row = glm::normalize(
      glm::cross(normal, std::abs(normal.y) < 0.9 ? glm::dvec3(0, 1, 0) : glm::dvec3(0, 0, 1)));
  const double tile = std::exp2(std::round(std::log2(camera.distance / 14)));
  glm::dvec3 middle = obstacle.position;
  for (const glm::dvec3 axis : {row, glm::cross(normal, row)})
    middle += axis * (tile * std::round(glm::dot(camera.target - obstacle.position, axis) / tile));
  return {{in_camera_frame(middle), 0}, {turn * normal, tile / camera.distance}, {turn * row, 0}};
}

void draw_obstacles(Compositor& compositor, const FrameRequest& frame) {
  if (frame.view.colouring == Colouring::projected_density) return;
  std::vector<ObstacleShape> solids;
  for (const Obstacle& obstacle : frame.info->palette->obstacles)
    solids.push_back(solid_for(obstacle, frame.view.camera));
  if (!solids.empty()) compositor.draw_obstacles(solids, static_cast<float>(Camera::focal_length));
}

/// Rounds a range for the legend. Values that are all alike go to the middle of a wider one.
glm::dvec2 presentable(glm::dvec2 range) {
  const glm::dvec2 wide = range.y > 1.2 * range.x ? range : range * glm::dvec2(0.5, 2);
  return {round_to_two_digits(wide.x), round_to_two_digits(wide.y)};
}

/// Returns the densities below which those fractions of a map's mass lie, to within 1%. `peak` is its
/// highest.
glm::dvec2 mass_quantiles(const DensityMap& map, double peak, glm::dvec2 fractions) {
  constexpr double bins_per_octave = 64;
  // The histogram runs from the peak downwards, and its last bin takes everything that is fainter.
  std::vector<double> masses(2048);
  const auto last = static_cast<double>(masses.size() - 1);
  for (const double value : map.values) {
    if (value > 0)
      masses[static_cast<std::size_t>(std::fmin(bins_per_octave * std::log2(peak / value), last))] +=
          value / peak;
  }
  std::partial_sum(masses.begin(), masses.end(), masses.begin());
  const auto density_at = [&](double fraction) {
    const auto bin = std::ranges::lower_bound(masses, (1 - fraction) * masses.back()) - masses.begin();
    return peak * std::exp2(-static_cast<double>(bin) / bins_per_octave);
  };
  return {density_at(fractions.x), density_at(fractions.y)};
}

}  // namespace

void finish_picture(Compositor& compositor, const FrameRequest& frame, double stops) {
  compositor.tone_map(tone_mapping_for(frame, stops));
  draw_obstacles(compositor, frame);
  draw_trails(compositor, frame);
}

DensityMap read_density(const Compositor& compositor, const FrameRequest& frame) {
  const std::vector<float> sums = compositor.read_sum();
  DensityMap map{static_cast<std::size_t>(frame.view.width),
                 static_cast<std::size_t>(frame.view.height),
                 frame.view.camera.span() / frame.view.height,
                 {}};
  const glm::dvec3 weights = glm::dvec3(wide_weights) * density_unit(frame);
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
  if (values.empty()) return {colouring == Colouring::speed ? 0 : 0.1, 1};
  return presentable({quantile(values, 0.03), quantile(values, 0.99)});
}

glm::dvec2 fit_range(const DensityMap& map) {
  const double peak = map.values.empty() ? 0 : std::ranges::max(map.values);
  if (!std::isnormal(peak)) return {0.1, 1};
  const glm::dvec2 by_mass = mass_quantiles(map, peak, {0.01, 0.99});
  // Only a speck of the map saturates, and only a little of the mass, however small the system looks.
  const double high = std::max(quantile(map.values, 0.99995), by_mass.y);
  // Outskirts with next to no mass are dark. If a few pixels hold nearly all of it, lighter things still
  // show.
  const double outskirts = std::min(by_mass.x, quantile(map.values, 0.99));
  // Where a halo fills the map, its faintest part is the background.
  const double background = quantile(map.values, 0.25);
  const double low = std::max({outskirts, background, 1e-6 * high});
  // The range is held while the run goes on, so an even system needs room for the clumps that it will form.
  return presentable({low, high > 1.2 * low ? std::max(high, 100 * low) : high});
}

}  // namespace polyglow
