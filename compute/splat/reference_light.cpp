#include "compute/splat/reference_light.hpp"

#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "kernels/constants.h"

namespace polyglow {
namespace {

double chance(std::size_t particle, std::uint32_t purpose) {
  std::uint32_t bits = static_cast<std::uint32_t>(particle + 1) * 0x9e3779b1U + purpose * 0x85ebca6bU;
  bits = (bits ^ (bits >> 16U)) * 0x7feb352dU;
  bits = (bits ^ (bits >> 15U)) * 0x846ca68bU;
  return ((bits ^ (bits >> 16U)) >> 8U) * 0x1p-24;
}

/// An image whose cells are `scale` pixels wide, with a margin of one cell.
class Level {
 public:
  Level(glm::ivec2 pixels, int scale)
      : scale_(scale),
        size_((pixels + scale - 1) / scale + 2),
        cells_(static_cast<std::size_t>(size_.x) * static_cast<std::size_t>(size_.y), glm::dvec3(0)) {}

  glm::dvec3& at(int x, int y) { return cells_[static_cast<std::size_t>(std::ptrdiff_t{y} * size_.x + x)]; }

  void deposit(glm::dvec2 pixel, glm::dvec3 light) {
    const glm::dvec2 place = pixel / scale_ + 0.5;
    if (place.x < 0 || place.y < 0 || place.x >= size_.x - 1 || place.y >= size_.y - 1) return;
    light = glm::min(light, 0x1p31);
    around(place,
           [&](glm::dvec3& cell, double weight) { cell += glm::floor(light * weight) / (scale_ * scale_); });
  }

  void add(Level& coarser) {
    for (int y = 0; y < size_.y; ++y) {
      for (int x = 0; x < size_.x; ++x)
        coarser.around(glm::dvec2(x, y) / 2.0 + 0.25,
                       [&](const glm::dvec3& cell, double weight) { at(x, y) += cell * weight; });
    }
  }

 private:
  template <typename Visit>
  void around(glm::dvec2 place, const Visit& visit) {
    const glm::ivec2 first(place);
    for (const glm::ivec2 corner : {glm::ivec2(0, 0), {1, 0}, {0, 1}, {1, 1}}) {
      const glm::dvec2 weight = 1.0 - glm::abs(place - glm::dvec2(first + corner));
      visit(at(first.x + corner.x, first.y + corner.y), weight.x * weight.y);
    }
  }

  double scale_;
  glm::ivec2 size_;
  std::vector<glm::dvec3> cells_;
};

}  // namespace

std::vector<glm::dvec3> reference_light(const Particles& particles, const Units& units,
                                        const Palette& palette, const Projection& projection,
                                        glm::ivec2 size) {
  std::vector<Level> levels;
  levels.reserve(PYRAMID_LEVELS);
  for (unsigned level = 0; level < PYRAMID_LEVELS; ++level) levels.emplace_back(size, 1U << level);
  const auto level_for = [&](double radius) -> Level& {
    return levels[static_cast<std::size_t>(std::clamp(std::ilogb(radius), 0, PYRAMID_LEVELS - 1))];
  };
  const double height = size.y;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const glm::dvec3 offset = units.to_device(particles[i].position) - glm::dvec3(projection.eye);
    const double depth = glm::dot(offset, glm::dvec3(projection.forward));
    if (depth <= 0.02 * projection.distance) continue;
    const double zoom = projection.focal_length * height / depth;
    const glm::dvec2 across(glm::dot(offset, glm::dvec3(projection.right)),
                            glm::dot(offset, glm::dvec3(projection.up)));
    const glm::dvec2 pixel = glm::dvec2(size) / 2.0 + across * zoom;

    const Appearance& look = palette.components[particles[i].component.index()];
    const double weight =
        std::clamp(std::sqrt(particles[i].mass / units.mass * look.inverse_mean_mass), 0.3, 4.0);
    const glm::dvec3 light =
        glm::dvec3(look.light) * weight * std::pow(std::min(projection.distance / depth, 3.0), 2);
    level_for(look.glow_radius * zoom * (1 + 3 * std::pow(chance(i, 0), 2))).deposit(pixel, light);
    if (chance(i, 1) >= look.star_fraction) continue;
    const double brightness = 0.31 * std::pow(chance(i, 2) + 0.002, -0.75);
    const double warmth = look.colour_variety * (2 * chance(i, 3) - 1);
    level_for(height / (brightness > 6 ? 520 : 1040))
        .deposit(pixel, light * glm::dvec3(1 + warmth, 1, 1 - warmth) * (brightness * look.star_light));
  }

  for (std::size_t level = levels.size() - 1; level > 0; --level) levels[level - 1].add(levels[level]);
  const double scale =
      height * height / double{MEAN_LIGHT} / std::max(static_cast<double>(particles.size()), 4096.0);
  std::vector<glm::dvec3> image;
  for (int y = 1; y <= size.y; ++y) {
    for (int x = 1; x <= size.x; ++x) image.push_back(glm::min(levels[0].at(x, y) * scale, 65504.0));
  }
  return image;
}

}  // namespace polyglow
