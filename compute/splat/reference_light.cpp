#include "compute/splat/reference_light.hpp"

#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace polyglow {
namespace {

std::uint32_t particle_hash(std::size_t particle, std::uint32_t purpose) {
  std::uint32_t bits = static_cast<std::uint32_t>(particle + 1) * 0x9e3779b1U + purpose * 0x85ebca6bU;
  bits = (bits ^ (bits >> 16U)) * 0x7feb352dU;
  bits = (bits ^ (bits >> 15U)) * 0x846ca68bU;
  return bits ^ (bits >> 16U);
}

double chance(std::size_t particle, std::uint32_t purpose) {
  return (particle_hash(particle, purpose) >> 8U) * 0x1p-24;
}

/// An image whose cells are `scale` pixels wide, with a margin.
class Level {
 public:
  Level(glm::ivec2 pixels, int scale)
      : scale_(scale),
        size_((pixels + scale - 1) / scale + 2 * PYRAMID_MARGIN),
        cells_(static_cast<std::size_t>(size_.x) * static_cast<std::size_t>(size_.y), glm::dvec3(0)) {}

  glm::dvec3& at(int x, int y) { return cells_[static_cast<std::size_t>(std::ptrdiff_t{y} * size_.x + x)]; }

  void deposit(glm::dvec2 pixel, glm::dvec3 light, std::optional<glm::dvec2> draws) {
    glm::dvec2 place = pixel / scale_ + (double{PYRAMID_MARGIN} - 0.5);
    if (place.x < 0 || place.y < 0 || place.x >= size_.x - 1 || place.y >= size_.y - 1) return;
    if (draws) place = glm::ceil(place - *draws);
    around(place,
           [&](glm::dvec3& cell, double weight) { cell += glm::floor(light * weight) / (scale_ * scale_); });
  }

  void deposit_evenly(glm::dvec2 pixel, glm::dvec3 light) {
    const glm::dvec2 place = pixel / scale_ + (double{PYRAMID_MARGIN} - 0.5);
    const glm::ivec2 middle = glm::floor(glm::clamp(place + 0.5, -1.0, 1e6));
    if (middle.x < 1 || middle.y < 1 || middle.x >= size_.x - 1 || middle.y >= size_.y - 1) return;
    const auto spline = [](double away) {
      return away < 0.5 ? 0.75 - away * away : std::pow(1.5 - away, 2) / 2;
    };
    for (int y = middle.y - 1; y <= middle.y + 1; ++y) {
      for (int x = middle.x - 1; x <= middle.x + 1; ++x)
        at(x, y) += glm::floor(light * spline(std::abs(x - place.x)) * spline(std::abs(y - place.y))) /
                    (scale_ * scale_);
    }
  }

  /// Spreads `light` by Wendland's C2 function, with a standard deviation of `width` cells.
  void deposit_round(glm::dvec2 pixel, double width, glm::dvec3 light) {
    const glm::dvec2 place = pixel / scale_ + (double{PYRAMID_MARGIN} - 0.5);
    const double radius = std::sqrt(72.0 / 5) * width;
    const glm::ivec2 first = glm::ceil(glm::clamp(place - radius, -1e6, 1e6));
    const glm::ivec2 last = glm::floor(glm::clamp(place + radius, -1e6, 1e6));
    const auto weight = [&](int x, int y) {
      const double away = std::min(glm::distance(glm::dvec2(x, y), place) / radius, 1.0);
      return std::pow(1 - away, 4) * (1 + 4 * away);
    };
    double sum = 0;
    for (int y = first.y; y <= last.y; ++y) {
      for (int x = first.x; x <= last.x; ++x) sum += weight(x, y);
    }
    for (int y = std::max(first.y, 0); y <= std::min(last.y, size_.y - 1); ++y) {
      for (int x = std::max(first.x, 0); x <= std::min(last.x, size_.x - 1); ++x)
        at(x, y) += glm::floor(light * weight(x, y) / sum) / (scale_ * scale_);
    }
  }

  void add(Level& coarser) {
    coarser.blur();
    for (int y = 0; y < size_.y; ++y) {
      for (int x = 0; x < size_.x; ++x)
        coarser.around((glm::dvec2(x, y) + double{PYRAMID_MARGIN}) / 2.0 - 0.25,
                       [&](const glm::dvec3& cell, double weight) { at(x, y) += cell * weight; });
    }
  }

 private:
  void blur() {
    Level sharp = *this;
    for (int y = 1; y < size_.y - 1; ++y) {
      for (int x = 1; x < size_.x - 1; ++x) {
        at(x, y) = glm::dvec3(0);
        for (const int up : {-1, 0, 1}) {
          for (const int across : {-1, 0, 1})
            at(x, y) += sharp.at(x + across, y + up) / (across != 0 && up != 0 ? 24.0 : 6.0);
        }
      }
    }
  }

  template <typename Visit>
  void around(glm::dvec2 place, const Visit& visit) {
    const glm::ivec2 first(place);
    for (const glm::ivec2 corner : {glm::ivec2(0, 0), {1, 0}, {0, 1}, {1, 1}}) {
      const glm::dvec2 weight = 1.0 - glm::abs(place - glm::dvec2(first + corner));
      if (weight.x * weight.y > 0) visit(at(first.x + corner.x, first.y + corner.y), weight.x * weight.y);
    }
  }

  double scale_;
  glm::ivec2 size_;
  std::vector<glm::dvec3> cells_;
};

/// `star_brightness` is 0 for a glow. A bright star is spread over discs.
void spread_light(std::vector<Level>& levels, glm::dvec2 pixel, double width, glm::dvec3 light,
                  std::uint32_t deposit_mode, std::size_t particle, double star_brightness = 0) {
  const int doublings = std::ilogb(width);
  const double height =
      std::clamp(width < 2 ? (width - 0.5) / 1.5 : doublings + std::ldexp(width, -doublings) - 1, 0.0,
                 static_cast<double>(levels.size() - 1));
  const auto below = static_cast<std::size_t>(height);
  const double above = glm::fract(height);
  if (star_brightness > 4) {
    const double cells = 0.8 - 0.3 * 4 / star_brightness;
    levels[below].deposit_round(pixel, cells, light * (1 - above));
    if (above > 0) levels[below + 1].deposit_round(pixel, cells, light * above);
    return;
  }
  if (deposit_mode == DEPOSIT_BLENDED) {
    levels[below].deposit_evenly(pixel, light * (1 - above));
    if (above > 0) levels[below + 1].deposit_evenly(pixel, light * above);
    return;
  }
  const std::uint32_t bits = particle_hash(particle, 4);
  const glm::dvec3 draws = (glm::dvec3(bits & 1023U, (bits >> 10U) & 1023U, bits >> 22U) + 0.5) / 1024.0;
  levels[below + (above > draws.z ? 1 : 0)].deposit(
      pixel, light, deposit_mode == DEPOSIT_ONE_CELL ? std::optional(glm::dvec2(draws)) : std::nullopt);
}

}  // namespace

std::vector<glm::dvec3> reference_light(const Particles& particles, std::span<const float> lengths,
                                        const Units& units, const Palette& palette,
                                        const Projection& projection, const SplatParameters& parameters,
                                        glm::ivec2 size) {
  std::vector<Level> levels;
  for (int level = 0; level <= top_level(size.y); ++level) levels.emplace_back(size, 1 << level);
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
        std::clamp(std::sqrt(particles[i].mass / units.mass * look.inverse_mean_mass), 0.3, 4.0) *
        std::min(6 * (depth / projection.distance - 0.02), 1.0) *
        std::pow(std::min(projection.distance / depth, 3.0), 2);
    const glm::dvec3 light = glm::dvec3(look.light) * weight;
    const double width = parameters.smoothing * lengths[i] * zoom * (1 + 2.5 * std::pow(chance(i, 0), 2));
    spread_light(levels, pixel, width,
                 light * std::pow(std::min(std::exp2(levels.size() - 1) / width, 1.0), 2),
                 parameters.deposit_mode, i);

    const double wanted = look.star_fraction * parameters.more_stars;
    const double stars = std::min(wanted, 1.0);
    if (chance(i, 1) >= stars) continue;
    const double brightness =
        0.31 * std::pow(chance(i, 1) / stars + 0.0005, -0.75) - 0.3 / std::max(wanted, 1.0);
    const double warmth = look.colour_variety * (2 * chance(i, 3) - 1);
    spread_light(levels, pixel, height * (1 + 0.02 * std::min(brightness, 50.0)) / 2000,
                 light * glm::dvec3(1 + warmth, 1, 1 - warmth) *
                     (brightness * look.star_light * look.star_fraction / stars),
                 DEPOSIT_BLENDED, i, brightness);
  }

  for (std::size_t level = levels.size() - 1; level > 0; --level) levels[level - 1].add(levels[level]);
  std::vector<glm::dvec3> image;
  for (int y = 0; y < size.y; ++y) {
    for (int x = 0; x < size.x; ++x)
      image.push_back(glm::min(
          levels[0].at(x + PYRAMID_MARGIN, y + PYRAMID_MARGIN) * (height * height / palette.whole_light()),
          65504.0));
  }
  return image;
}

}  // namespace polyglow
