#include "compute/gravity/softening_levels.hpp"

#include <algorithm>
#include <cmath>
#include <glm/vec3.hpp>
#include <set>

#include "compute/model/parallel.hpp"
#include "compute/model/physics/softening.hpp"
#include "compute/model/statistics.hpp"
#include "kernels/common/constants.h"

namespace polyglow {
namespace {

/// A softening that may become a level, with sums over the sampled ones below it: of 1, of their squares and
/// of their fourth powers.
struct Candidate {
  float softening;
  glm::dvec3 below;
};

std::vector<Candidate> candidates_among(std::vector<float> sample) {
  std::ranges::sort(sample);
  const std::size_t gap = sample.size() / 256 + 1;
  std::vector<Candidate> candidates;
  glm::dvec3 below{0};
  for (std::size_t i = 0; i < sample.size(); ++i) {
    if ((i % gap == 0 || i + 1 == sample.size()) && (i == 0 || sample[i] > candidates.back().softening))
      candidates.push_back({sample[i], below});
    const double square = std::pow(sample[i], 2);
    below += glm::dvec3(1, square, square * square);
  }
  return candidates;
}

/// About the sum of the squared errors of the particles in a band. One that has the weight w there errs by
/// w (1 - w) times the square of the band's width. Widths are measured in the root of the softening, since
/// small softenings change a force least.
double band_cost(const Candidate& lower, const Candidate& upper) {
  const double a = std::pow(lower.softening, 2);
  const double b = std::pow(upper.softening, 2);
  const glm::dvec3 sums = upper.below - lower.below;
  const double weights = ((a + b) * sums.y - a * b * sums.x - sums.z) / ((b - a) * (b - a));
  return weights * std::pow(std::sqrt(upper.softening) - std::sqrt(lower.softening), 4);
}

/// Chooses the levels whose bands have the least total cost, by dynamic programming.
std::vector<float> best_levels(const std::vector<Candidate>& candidates) {
  struct Choice {
    double cost = 0;
    std::vector<float> levels;
  };
  // best[k] is the best choice that ends at candidate k. Each round allows one more level.
  std::vector<Choice> best{{0, {candidates.front().softening}}};
  best.resize(candidates.size(), {HUGE_VAL, {}});
  for (int round = 1; round < MOST_BANDS; ++round) {
    for (std::size_t last = candidates.size() - 1; last > 0; --last) {
      for (std::size_t before = 0; before < last; ++before) {
        const double cost = best[before].cost + band_cost(candidates[before], candidates[last]);
        if (cost >= best[last].cost) continue;
        best[last] = {cost, best[before].levels};
        best[last].levels.push_back(candidates[last].softening);
      }
    }
  }
  return best.back().levels;
}

float softening_in(double length, const Snapshot& system, std::size_t index, const Parameters& parameters) {
  return static_cast<float>(softening_of(system.particles, index, system.softenings, parameters) / length);
}

/// The particles' distinct softenings, in units of `length`. It stops once it has more than MOST_BANDS.
std::set<float> distinct_softenings(const Snapshot& system, const Parameters& parameters, double length) {
  std::set<float> distinct;
  const std::size_t count = softenings_may_vary(parameters) ? system.particles.size() : 0;
  for (const std::set<float>& part : map_runs(count, [&](Share run) {
         std::set<float> own;
         for (std::size_t row = run.first; row < run.end() && own.size() <= MOST_BANDS; ++row)
           own.insert(softening_in(length, system, row, parameters));
         return own;
       })) {
    for (const float softening : part) {
      if (distinct.size() <= MOST_BANDS) distinct.insert(softening);
    }
  }
  for (const float softening : system.ranks().gather(std::vector(distinct.begin(), distinct.end()))) {
    if (distinct.size() <= MOST_BANDS) distinct.insert(softening);
  }
  return distinct;
}

}  // namespace

std::vector<float> softening_levels(const Snapshot& system, const Parameters& parameters, double length) {
  const std::set<float> distinct = distinct_softenings(system, parameters, length);
  if (distinct.size() < 2) return {};
  if (distinct.size() <= MOST_BANDS) return {distinct.begin(), distinct.end()};

  const SofteningRange range = softening_range(system, parameters);
  std::vector<float> sample =
      system.slice().pick(spread_indices(system.count(), 65536),
                          [&](std::size_t row) { return softening_in(length, system, row, parameters); });
  sample.insert(sample.end(),
                {static_cast<float>(range.least / length), static_cast<float>(range.most / length)});
  return best_levels(candidates_among(std::move(sample)));
}

std::size_t count_softenings(const Snapshot& system, const Parameters& parameters) {
  return distinct_softenings(system, parameters, 1).size();
}

}  // namespace polyglow
