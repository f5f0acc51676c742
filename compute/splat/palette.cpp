#include "compute/splat/palette.hpp"

#include <algorithm>
#include <array>
#include <glm/geometric.hpp>
#include <utility>

#include "kernels/common/constants.h"

namespace polyglow {
namespace {

struct Style {
  std::array<glm::vec3, 2> colours;  ///< The colours of even and odd groups.
  double light_per_mass;
  double starlight;  ///< The part of the light that is in crisp stars.
  double glow;       ///< The smallest glow, in neighbour spacings.
};

constexpr std::array<Style, type_count> styles{{
    {{{{1.0F, 0.25F, 0.35F}, {0.2F, 0.9F, 0.7F}}}, 1.0, 0.05, 3.0},    // gas
    {{{{0.35F, 0.2F, 1.0F}, {0.6F, 0.15F, 0.8F}}}, 0.0035, 0.0, 4.0},  // halo
    {{{{0.17F, 0.38F, 1.0F}, {1.0F, 0.33F, 0.12F}}}, 1.0, 0.33, 4.0},  // disk
    {{{{1.0F, 0.72F, 0.38F}, {1.0F, 0.68F, 0.36F}}}, 2.4, 0.08, 4.0},  // bulge
    {{{{1.0F, 0.66F, 0.36F}, {0.45F, 0.65F, 1.0F}}}, 1.0, 0.4, 3.5},   // star
    {{{{0.3F, 0.8F, 0.6F}, {0.6F, 0.8F, 0.3F}}}, 0.1, 0.2, 2.0},       // boundary
}};

/// More stars than this would merge into grain.
constexpr double most_stars = 40000;

std::vector<ComponentSummary> summarise_components(const Snapshot& snapshot) {
  using Summaries = std::array<ComponentSummary, component_count>;
  const Summaries all = snapshot.ranks().in_turn(Summaries(), [&](Summaries& summaries) {
    for (const Particle& particle : snapshot.particles) {
      ComponentSummary& part = summaries[particle.component.index()];
      ++part.count;
      part.mass += particle.mass;
    }
  });
  return {all.begin(), all.end()};
}

float luminance(glm::vec3 colour) {
  return glm::dot(colour, {0.2126F, 0.7152F, 0.0722F});
}

/// Bodies of one colour could not be told apart, so those that were given none take these in turn.
constexpr std::array<glm::vec3, 6> body_colours{{{1.0F, 0.55F, 0.16F},
                                                 {0.2F, 0.5F, 1.0F},
                                                 {1.0F, 0.2F, 0.3F},
                                                 {0.25F, 0.9F, 0.55F},
                                                 {0.65F, 0.35F, 1.0F},
                                                 {0.95F, 0.85F, 0.35F}}};

/// Gives each of a few bodies its own entry. Its width grows with its mass, within bounds that keep a planet
/// in sight.
void light_bodies(Palette& palette, const Snapshot& snapshot) {
  const std::vector<Appearance> components =
      std::exchange(palette.components, std::vector<Appearance>(component_count));
  const double heaviest = std::ranges::max(snapshot.particles, {}, &Particle::mass).mass;
  const auto count = static_cast<double>(snapshot.particles.size());
  for (const Particle& particle : snapshot.particles) {
    const std::size_t body = palette.body_components.size();
    ComponentSummary& summary =
        palette.summaries[palette.body_components.emplace_back(particle.component.index())];
    const glm::vec3 chosen = snapshot.view_settings.colours.at(particle.component.group);
    const glm::vec3 colour = luminance(chosen) > 0 ? chosen : body_colours.at(body % body_colours.size());
    if (summary.count == 1) summary.colour = colour;
    const double size = std::max(heaviest > 0 ? std::pow(particle.mass / heaviest, 0.2) : 1, 0.35) /
                        std::pow(std::max(count / 4, 1.0), 0.25);
    Appearance& look = palette.components[body];
    look.light = colour / luminance(colour) * static_cast<float>(100 * size * size * double{MEAN_LIGHT});
    look.glow_radius = static_cast<float>(0.007 * size);
    look.inverse_mean_mass = components[particle.component.index()].inverse_mean_mass;
  }
}

}  // namespace

float Palette::whole_light() const {
  // A few particles get less, to stay within the range of a half.
  return float{MEAN_LIGHT} * std::max(static_cast<float>(particle_count), 4096.0F);
}

Palette make_palette(const Snapshot& snapshot, std::span<const double> spacings, const Units& units) {
  const std::vector<ComponentSummary> summaries = summarise_components(snapshot);
  const auto total_count = static_cast<double>(snapshot.count());
  double total_mass = 0;
  for (const ComponentSummary& part : summaries) total_mass += part.mass;

  // Tracers get light in proportion to their number, and a few bodies among them must not outshine them.
  const bool bodies = count_massive(snapshot) <= most_bodies;
  std::vector<double> light(component_count);
  double total_light = 0;
  for (std::size_t c = 0; c < component_count; ++c) {
    const double by_count = static_cast<double>(summaries[c].count) / total_count;
    const double by_mass = total_mass > 0 ? summaries[c].mass / total_mass : 0;
    const double weight = summaries[c].mass == 0 ? by_count
                          : bodies               ? 0.01 * std::pow(by_mass, 0.25)
                                                 : std::max(by_mass, 0.02 * by_count);
    light[c] = weight * styles.at(c % type_count).light_per_mass;
    total_light += light[c];
  }

  Palette palette{std::vector<Appearance>(component_count), snapshot.count(), summaries, {}, total_mass};
  for (std::size_t c = 0; c < component_count; ++c) {
    const ComponentSummary& part = summaries[c];
    if (part.count == 0) continue;
    const Style& style = styles.at(c % type_count);
    const auto count = static_cast<double>(part.count);
    // A handful of bodies are stars, not samples of a smooth density.
    const double starlight = snapshot.count() < 500 ? 0.98 : style.starlight;
    const double stars = starlight > 0 ? std::min(most_stars / total_count, 1.0) : 0;
    const double glow = (1 - starlight) * double{MEAN_LIGHT} * light[c] / total_light * total_count / count;
    const glm::vec3 chosen = snapshot.view_settings.colours.at(c / type_count);
    const glm::vec3 colour = luminance(chosen) > 0 ? chosen : style.colours.at(c / type_count % 2);
    palette.summaries[c].colour = colour;
    palette.components[c] = {
        .light = colour / luminance(colour) * static_cast<float>(glow),
        .colour_variety = luminance(chosen) > 0 ? 0.2F : 0.6F,
        .glow_radius = static_cast<float>(style.glow * spacings[c] / units.length),
        .star_fraction = static_cast<float>(stars),
        .star_light = static_cast<float>(stars > 0 ? starlight / (1 - starlight) / std::pow(stars, 0.85) : 0),
        .inverse_mean_mass = static_cast<float>(part.mass > 0 ? count * units.mass / part.mass : 0)};
    if (!bodies || part.mass == 0 || snapshot.count() <= most_bodies) continue;
    palette.components[c].star_fraction = -1;
    palette.components[c].glow_radius =
        static_cast<float>(0.012 * std::max(std::pow(part.mass / count / total_mass, 0.2), 0.3));
  }
  if (snapshot.count() <= most_bodies) light_bodies(palette, gathered(snapshot));
  return palette;
}

void add_obstacles(Palette& palette, const std::vector<Obstacle>& obstacles, const Units& units) {
  palette.obstacles = obstacles;
  for (const Obstacle& obstacle : obstacles) {
    if (obstacle.shape == Shape::sphere)
      palette.spheres.emplace_back(units.to_device(obstacle.position), obstacle.radius / units.length);
  }
}

Palette tinted(Palette palette, glm::vec3 colour) {
  for (std::size_t c = 0; c < component_count; ++c) {
    Appearance& look = palette.components[c];
    // A worker that owns only dark matter should still be seen.
    const float boost =
        palette.body_components.empty() && c % type_count == static_cast<std::size_t>(ParticleType::halo) ? 15
                                                                                                          : 1;
    look.light = colour * (boost * luminance(look.light) / luminance(colour));
    look.colour_variety = 0;
  }
  return palette;
}

Palette with_look(Palette palette, const Look& look) {
  if (look.components.empty()) return palette;
  const bool bodies = !palette.body_components.empty();
  double all = 0;
  double shown = 0;
  for (std::size_t entry = 0; entry < component_count; ++entry) {
    glm::vec3& light = palette.components[entry].light;
    const ComponentLook own = look.of(palette.component_of(entry));
    const auto count = static_cast<double>(palette.summaries[entry].count);
    all += count * luminance(light);
    if (luminance(own.tint) > 0) light = glm::vec3(own.tint) * (luminance(light) / luminance(own.tint));
    light *= own.hidden ? 0 : static_cast<float>(std::exp2(own.stops));
    shown += count * luminance(light);
  }
  if (bodies || shown == 0) return palette;
  for (Appearance& appearance : palette.components) appearance.light *= static_cast<float>(all / shown);
  return palette;
}

glm::vec3 worker_colour(std::size_t rank) {
  constexpr std::array<glm::vec3, 8> colours{{{0.08F, 0.45F, 1.0F},
                                              {1.0F, 0.32F, 0.03F},
                                              {0.1F, 0.85F, 0.22F},
                                              {0.95F, 0.12F, 0.7F},
                                              {0.95F, 0.8F, 0.05F},
                                              {0.05F, 0.85F, 0.85F},
                                              {0.45F, 0.2F, 1.0F},
                                              {1.0F, 0.08F, 0.08F}}};
  return colours.at(rank % colours.size());
}

}  // namespace polyglow
