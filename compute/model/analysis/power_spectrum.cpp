#include "compute/model/analysis/power_spectrum.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

#include "compute/model/cosmology/fourier_grid.hpp"
#include "compute/model/ranks/collectives.hpp"

namespace polyglow {
namespace {

using std::numbers::pi;

/// The whole mass counts this much in a mesh. Sums of integers do not depend on their order.
constexpr double whole_mass = 0x1p62;

/// A particle on its way to a mesh.
struct MeshParticle {
  glm::dvec3 at{0};  ///< It is in cells.
  double mass = 0;

  /// Returns the first of its three cells along each axis. The side of a mesh is a power of two, so unsigned
  /// arithmetic wraps them.
  [[nodiscard]] glm::u64vec3 first_cell() const { return {glm::i64vec3(glm::round(at)) - std::int64_t{1}}; }
};

/// Adds a cloud to those of its 27 cells that are in these planes. Several threads may do so at once.
void deposit(const MeshParticle& cloud, std::size_t side, Share planes, std::vector<std::int64_t>& mesh) {
  const glm::dvec3 off = cloud.at - glm::round(cloud.at);
  const std::array weights{0.5 * (0.5 - off) * (0.5 - off), 0.75 - off * off,
                           0.5 * (0.5 + off) * (0.5 + off)};
  const glm::u64vec3 first = cloud.first_cell();
  const std::size_t mask = side - 1;
  for (std::size_t x = 0; x < 3; ++x) {
    const std::size_t plane = (first.x + x) & mask;
    for (std::size_t y = 0; y < 3 && planes.holds(plane); ++y) {
      const std::size_t row = ((plane - planes.first) * side + ((first.y + y) & mask)) * side;
      const double part = cloud.mass * weights.at(x).x * weights.at(y).y;
      for (std::size_t z = 0; z < 3; ++z)
        std::atomic_ref(mesh[row + ((first.z + z) & mask)])
            .fetch_add(static_cast<std::int64_t>(part * weights.at(z).z), std::memory_order_relaxed);
    }
  }
}

/// Returns the waves of the contrast on a mesh, with the particles moved by `shift` cells along each axis.
template <typename ShareOf>
FourierGrid contrast_waves(const Snapshot& box, const ShareOf& share_of, std::size_t side, double shift) {
  FourierGrid waves(side, box.ranks());
  std::vector<std::int64_t> mesh(waves.size());
  in_batches(box.slice(), box.particles.size(), [&](Share batch) {
    std::vector<std::vector<MeshParticle>> clouds(box.ranks().place().size);
    for (const Particle& particle : std::span(box.particles).subspan(batch.first, batch.count)) {
      const MeshParticle cloud{particle.position * (static_cast<double>(side) / box.box_size) + shift,
                               share_of(particle) * whole_mass};
      std::size_t last = SIZE_MAX;
      for (std::size_t x = 0; x < 3 && cloud.mass > 0; ++x) {
        const std::size_t owner = waves.owner((cloud.first_cell().x + x) % side);
        if (std::exchange(last, owner) != owner) clouds[owner].push_back(cloud);
      }
    }
    for (const std::vector<MeshParticle>& own : box.ranks().all_to_all(std::move(clouds)))
      for_each_index(own.size(), 4096, [&](std::size_t k) { deposit(own[k], side, waves.planes(), mesh); });
  });
  const double mean = 1 / static_cast<double>(side * side * side);
  waves.fill([&](std::size_t cell) {
    return static_cast<float>(static_cast<double>(mesh[cell]) / whole_mass - mean);
  });
  waves.to_waves();
  return waves;
}

/// Returns the sums over the waves of one of this rank's planes, in a box of side 1.
std::vector<SpectrumBin> bins_of_plane(const FourierGrid& plain, const FourierGrid& shifted,
                                       std::size_t plane) {
  const std::size_t side = plain.side();
  std::vector<SpectrumBin> bins(side / 4);
  for (std::size_t cell = plane * side * side; cell < (plane + 1) * side * side; ++cell) {
    const glm::dvec3 wave = plain.wave_of(cell);
    const auto number = static_cast<std::size_t>(std::lround(glm::length(wave)));
    if (number == 0 || number > bins.size()) continue;
    const glm::dvec3 angles = wave * pi / static_cast<double>(side);
    double window = 1;
    for (const double angle : {angles.x, angles.y, angles.z})
      window *= angle == 0 ? 1 : std::pow(std::sin(angle) / angle, 3);
    const std::complex<double> both =
        std::complex<double>(plain[cell]) +
        std::complex<double>(shifted[cell]) * std::polar(1.0, angles.x + angles.y + angles.z);
    SpectrumBin& bin = bins[number - 1];
    ++bin.waves;
    bin.wave_number += 2 * pi * glm::length(wave);
    bin.power += std::norm(both / (2 * window));
  }
  return bins;
}

}  // namespace

PowerSpectrum power_spectrum(const Snapshot& box, std::optional<ParticleType> type) {
  const auto mass_of = [&](const Particle& own) {
    return !type || own.component.type == *type ? own.mass : 0;
  };
  const glm::dvec2 sums = box.ranks().in_turn(glm::dvec2(0), [&](glm::dvec2& so_far) {
    for (const Particle& particle : box.particles)
      so_far += mass_of(particle) * glm::dvec2(1, mass_of(particle));
  });
  const double mass = sums.x;
  if (mass == 0) return {};
  // So many particles of equal mass would have the same shot noise.
  const double count = mass * mass / sums.y;
  const std::size_t side =
      std::clamp<std::size_t>(std::bit_ceil(static_cast<std::size_t>(1.99 * std::cbrt(count))), 64, 512);
  const auto share_of = [&](const Particle& own) { return mass_of(own) / mass; };
  const FourierGrid plain = contrast_waves(box, share_of, side, 0);
  const FourierGrid shifted = contrast_waves(box, share_of, side, 0.5);

  const std::size_t bins = side / 4;
  std::vector<SpectrumBin> by_plane(plain.planes().count * bins);
  for_each_index(plain.planes().count, 1, [&](std::size_t plane) {
    std::ranges::copy(bins_of_plane(plain, shifted, plane), &by_plane[plane * bins]);
  });
  by_plane = box.ranks().gather(by_plane);
  const double volume = std::pow(box.box_size, 3);
  PowerSpectrum spectrum{std::vector<SpectrumBin>(bins), volume / count};
  for (std::size_t k = 0; k < by_plane.size(); ++k) {
    SpectrumBin& bin = spectrum.bins[k % bins];
    bin = {bin.wave_number + by_plane[k].wave_number, bin.waves + by_plane[k].waves,
           bin.power + by_plane[k].power};
  }
  for (SpectrumBin& bin : spectrum.bins) {
    bin.wave_number /= static_cast<double>(bin.waves) * box.box_size;
    bin.power *= volume / static_cast<double>(bin.waves);
  }
  return spectrum;
}

}  // namespace polyglow
