#include "compute/model/physics/ewald.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace polyglow {
namespace {

using std::numbers::inv_sqrtpi;
using std::numbers::pi;

// In a box of side 1, this splitting leaves terms under 1e-13 beyond these many images and waves.
constexpr double splitting = 3.6;
constexpr int image_reach = 1;
constexpr int wave_reach = 6;

void add_images(glm::dvec3 offset, Force& sum) {
  for (int x = -image_reach; x <= image_reach; ++x) {
    for (int y = -image_reach; y <= image_reach; ++y) {
      for (int z = -image_reach; z <= image_reach; ++z) {
        const glm::dvec3 apart = offset + glm::dvec3(x, y, z);
        const double distance = glm::length(apart);
        const double u = splitting * distance;
        const double gaussian = 2 * splitting * inv_sqrtpi * std::exp(-u * u);
        if (u < 1e-3) {
          sum.potential += 2 * splitting * inv_sqrtpi * (1 - u * u / 3);
          sum.acceleration += 4 * inv_sqrtpi / 3 * std::pow(splitting, 3) * apart;
          continue;
        }
        // The nearest image leaves out its Newtonian part.
        const double depth = (x == 0 && y == 0 && z == 0 ? -std::erf(u) : std::erfc(u)) / distance;
        sum.potential -= depth;
        sum.acceleration -= (depth + gaussian) / (distance * distance) * apart;
      }
    }
  }
}

/// The waves of the eight octants add up to products of cosines.
void add_waves(glm::dvec3 offset, Force& sum) {
  std::array<glm::dvec3, wave_reach + 1> cosines{};
  std::array<glm::dvec3, wave_reach + 1> slopes{};
  for (std::size_t n = 0; n <= wave_reach; ++n) {
    const double wave = 2 * pi * static_cast<double>(n);
    const double weight = (n > 0 ? 2 : 1) * std::exp(-std::pow(wave / (2 * splitting), 2));
    cosines.at(n) = weight * glm::cos(wave * offset);
    slopes.at(n) = -weight * wave * glm::sin(wave * offset);
  }
  for (std::size_t x = 0; x <= wave_reach; ++x) {
    for (std::size_t y = 0; y <= wave_reach; ++y) {
      for (std::size_t z = x + y == 0 ? 1 : 0; z <= wave_reach; ++z) {
        const double factor = 1 / (pi * static_cast<double>(x * x + y * y + z * z));
        const glm::dvec3 own(cosines[x].x, cosines[y].y, cosines[z].z);
        sum.potential -= factor * own.x * own.y * own.z;
        sum.acceleration += factor * glm::dvec3(slopes[x].x * own.y * own.z, own.x * slopes[y].y * own.z,
                                                own.x * own.y * slopes[z].z);
      }
    }
  }
}

}  // namespace

Force ewald_correction(glm::dvec3 offset, double side) {
  Force sum{.potential = pi / (splitting * splitting)};
  add_images(offset / side, sum);
  add_waves(offset / side, sum);
  return {sum.acceleration / (side * side), sum.potential / side};
}

}  // namespace polyglow
