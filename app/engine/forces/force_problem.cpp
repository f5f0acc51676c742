#include "app/engine/forces/force_problem.hpp"

#include <fmt/format.h>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "compute/model/input_error.hpp"
#include "compute/model/parallel.hpp"
#include "compute/model/statistics.hpp"
#include "compute/settings/preferences.hpp"
#include "compute/settings/validation.hpp"

namespace polyglow {
namespace {

/// What one pass over the rows finds.
struct RowSummary {
  double heaviest = 0;
  double farthest = 0;  ///< The largest sum of the sizes of a position's coordinates.
  std::size_t massive = 0;
  std::optional<std::size_t> first_bad{};
  std::vector<glm::dvec3> sample{};  ///< The positions from which the units are chosen.
};

bool is_amount(double value) {
  return value >= 0 && value < HUGE_VAL;
}

[[noreturn]] void refuse_row(const ForceProblem& problem, std::size_t row) {
  if (row >= problem.masses.size())
    throw InputError(
        fmt::format("targets[{}] is not finite; correct or remove it", row - problem.masses.size()));
  if (!is_amount(problem.mass(row)))
    throw InputError(
        fmt::format("masses[{}] is {}; a mass must be finite, and 0 or more", row, problem.mass(row)));
  if (!problem.softenings.empty() && !is_amount(problem.softenings[row]))
    throw InputError(
        fmt::format("softening[{}] is {}; it must be finite, and 0 or more", row, problem.softenings[row]));
  throw InputError(fmt::format("positions[{}] is not finite; correct or remove it", row));
}

RowSummary summarise_rows(const ForceProblem& problem) {
  const std::size_t count = problem.masses.size();
  if (count == 0) throw InputError("there are no particles; give at least one");
  if (problem.positions.size() != 3 * count || (problem.targets && problem.targets->size() % 3 != 0) ||
      (!problem.softenings.empty() && problem.softenings.size() != count))
    throw InputError(
        fmt::format("{} masses need {} numbers for the positions, as many softenings or none, and three "
                    "numbers for each target",
                    count, 3 * count));
  if (has_wide_indices(problem.rows()))
    throw InputError("one call takes fewer than 2^32 particles; use a simulation");
  const std::vector<std::size_t> sampled = spread_indices(problem.rows(), units_sample_size);
  RowSummary all{.sample = std::vector<glm::dvec3>(sampled.size())};
  const auto summarise_run = [&](Share run) {
    RowSummary own;
    for (std::size_t row = run.first; row < run.end(); ++row) {
      const glm::dvec3 at = problem.position(row);
      const double reach = std::abs(at.x) + std::abs(at.y) + std::abs(at.z);
      const double mass = problem.mass(row);
      if (!is_amount(reach) || !is_amount(mass) ||
          (row < problem.softenings.size() && !is_amount(problem.softenings[row]))) {
        own.first_bad = row;
        return own;
      }
      own.heaviest = std::max(own.heaviest, mass);
      own.farthest = std::max(own.farthest, reach);
      own.massive += mass > 0 ? 1 : 0;
    }
    // These rows are still in the cache.
    for (auto k = static_cast<std::size_t>(std::ranges::lower_bound(sampled, run.first) - sampled.begin());
         k < sampled.size() && sampled[k] < run.end(); ++k)
      all.sample[k] = problem.position(sampled[k]);
    return own;
  };
  for (const RowSummary& own : map_runs(problem.rows(), summarise_run)) {
    if (own.first_bad) refuse_row(problem, *own.first_bad);
    all.heaviest = std::max(all.heaviest, own.heaviest);
    all.farthest = std::max(all.farthest, own.farthest);
    all.massive += own.massive;
  }
  return all;
}

}  // namespace

WorkerConfiguration configure(const ForceProblem& problem, const Preferences& wanted,
                              const Hardware& hardware) {
  const RowSummary summary = summarise_rows(problem);
  const std::size_t rows = problem.rows();
  Parameters parameters{.time_step = 1};
  adopt(wanted, parameters);
  // The choice of the tree's softening levels reads the softenings from a snapshot. Targets get the least, so
  // that every pair has the softening of its mass.
  Snapshot softened;
  if (!problem.softenings.empty()) {
    softened.particles.resize(rows);
    softened.softenings.assign(problem.softenings.begin(), problem.softenings.end());
    parameters.softening = std::ranges::min(problem.softenings);
    parameters.own_softenings = true;
    softened.softenings.resize(rows, parameters.softening);
  }
  if (!wanted.solver) parameters.solver = faster_solver(rows, parameters, hardware, summary.massive);
  check_parameters(parameters);

  const Units units = choose_units(summary.sample, summary.heaviest, parameters.gravitational_constant,
                                   stated_softening(softened).value_or(parameters.softening));
  if (!((summary.farthest + glm::length(units.origin)) / units.length < LARGEST_VALUE))
    throw InputError("a position is over 1e18 times as far away as the rest; correct or remove it");
  Gravity gravity = gravity_in(units, parameters, rows, summary.massive);
  if (parameters.own_softenings) gravity.take_softenings(softened, parameters, units.length);
  return {units, std::make_shared<const Palette>(), Physics{parameters, gravity, rows}};
}

}  // namespace polyglow
