#include "compute/model/generators/stellar_population.hpp"

#include <algorithm>
#include <cmath>
#include <glm/trigonometric.hpp>
#include <span>
#include <vector>

#include "compute/model/generators/orbit.hpp"
#include "compute/model/parallel.hpp"

namespace polyglow {
namespace {

/// Between two masses, the number of stars in a unit of mass is `scale` times the mass to the power of minus
/// `slope`.
struct PowerLaw {
  double least;
  double most;
  double slope;
  double scale;

  /// Integrates that number times a power of the mass.
  [[nodiscard]] double moment(double power) const {
    const double exponent = 1 + power - slope;
    return most > least ? scale * (std::pow(most, exponent) - std::pow(least, exponent)) / exponent : 0;
  }
};

/// The laws are those of Kroupa (2001, MNRAS 322, 231) and Salpeter (1955, ApJ 121, 161).
std::array<PowerLaw, 3> laws_of(const StellarPopulation& population) {
  const double least = population.masses.x;
  const double most = population.masses.y;
  if (population.mass_function == MassFunction::salpeter) return {{{least, most, 2.35, 1}}};
  return {{{least, std::min(most, 0.08), 0.3, 1 / 0.08},
           {std::max(least, 0.08), std::min(most, 0.5), 1.3, 1},
           {std::max(least, 0.5), most, 2.3, 0.5}}};
}

double moment_of(const std::array<PowerLaw, 3>& laws, double power) {
  return laws[0].moment(power) + laws[1].moment(power) + laws[2].moment(power);
}

/// Each star takes this many random numbers: one for its mass, and six for an orbit that it may lead.
constexpr std::size_t numbers_for_star = 7;

/// Semi-major axes are even in their logarithm, and eccentricities are thermal, up to 0.95.
Orbit random_orbit(const StellarPopulation& population, Random& random) {
  return {population.axes.x * std::pow(population.axes.y / population.axes.x, random.uniform()),
          0.95 * std::sqrt(random.uniform()),
          glm::degrees(std::acos(2 * random.uniform() - 1)),
          360 * random.uniform(),
          360 * random.uniform(),
          360 * random.uniform()};
}

struct Star {
  Particle particle;
  Orbit orbit;
};

/// Returns the one of a pair that is `first`, or the other. Their centre of mass is where the first star was.
Particle in_binary(const Star& leader, const Particle& companion, bool first) {
  const double mass = leader.particle.mass + companion.mass;
  const Particle apart = place_on(leader.orbit, mass);
  const double part = first ? -companion.mass / mass : leader.particle.mass / mass;
  Particle star = first ? leader.particle : companion;
  star.position = leader.particle.position + part * apart.position;
  star.velocity = leader.particle.velocity + part * apart.velocity;
  return star;
}

/// `orbits` has one for each of the portion's stars that is in a binary.
void pair_up(const Portion& portion, std::span<const Orbit> orbits) {
  struct Edge {
    std::size_t index;
    Star star;
  };
  // A pair may be divided between two ranks.
  std::vector<Edge> edges;
  std::vector<Star> stars;
  stars.reserve(orbits.size());
  for (std::size_t row = 0; row < orbits.size(); ++row)
    stars.push_back({portion.particles[row], orbits[row]});
  if (!stars.empty())
    edges = {{portion.first, stars.front()}, {portion.first + stars.size() - 1, stars.back()}};
  edges = portion.ranks->gather(edges);
  const auto star_at = [&](std::size_t index) -> const Star& {
    return Share{portion.first, stars.size()}.holds(index)
               ? stars[index - portion.first]
               : std::ranges::find(edges, index, &Edge::index)->star;
  };
  for_each_row(stars.size(), [&](std::size_t row) {
    const std::size_t index = portion.first + row;
    const std::size_t leader = index - index % 2;
    portion.particles[row] = in_binary(star_at(leader), star_at(leader + 1).particle, index == leader);
  });
}

}  // namespace

double StellarPopulation::mass_at(double fraction) const {
  if (mass_function == MassFunction::equal) return 1;
  const auto laws = laws_of(*this);
  double below = fraction * moment_of(laws, 0);
  for (const PowerLaw& law : laws) {
    const double exponent = 1 - law.slope;
    if (below < law.moment(0))
      return std::pow(std::pow(law.least, exponent) + below * exponent / law.scale, 1 / exponent);
    below -= law.moment(0);
  }
  return masses.y;
}

double StellarPopulation::mean_mass() const {
  return mass_function == MassFunction::equal ? 1
                                              : moment_of(laws_of(*this), 1) / moment_of(laws_of(*this), 0);
}

std::size_t StellarPopulation::binaries(std::size_t stars) const {
  return std::min(stars / 2, static_cast<std::size_t>(std::round(static_cast<double>(stars) *
                                                                 binary_fraction / (1 + binary_fraction))));
}

double draw_stars(const Portion& portion, const StellarPopulation& population, Random& random) {
  const std::size_t paired = 2 * population.binaries(portion.whole_count);
  const std::span<Particle> stars = portion.particles;
  const std::size_t before = std::min(portion.first, portion.whole_count);
  std::vector<Orbit> orbits;
  random.skip(before * numbers_for_star);
  for (std::size_t row = 0; row < stars.size(); ++row) {
    stars[row].mass = population.mass_at(random.uniform());
    const Orbit orbit = random_orbit(population, random);
    if (portion.first + row < paired) orbits.push_back(orbit);
  }
  random.skip((portion.whole_count - before - stars.size()) * numbers_for_star);
  const double total = portion.ranks->in_turn(0.0, [&](double& sum) {
    for (const Particle& star : stars) sum += star.mass;
  });
  for (Particle& star : stars) star.mass /= total;
  pair_up(portion, orbits);
  return total;
}

}  // namespace polyglow
