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
  std::size_t first_bad = SIZE_MAX;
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
  const RowSummary all = reduce_rows(
      problem.rows(), RowSummary(),
      [](const RowSummary& a, const RowSummary& b) {
        return RowSummary{std::max(a.heaviest, b.heaviest), std::max(a.farthest, b.farthest),
                          a.massive + b.massive, std::min(a.first_bad, b.first_bad)};
      },
      [&](std::size_t row) {
        const glm::dvec3 sizes = glm::abs(problem.position(row));
        const double reach = sizes.x + sizes.y + sizes.z;
        const double mass = problem.mass(row);
        const bool good = is_amount(reach) && is_amount(mass) &&
                          (row >= problem.softenings.size() || is_amount(problem.softenings[row]));
        return RowSummary{mass, reach, mass > 0 ? 1U : 0U, good ? SIZE_MAX : row};
      });
  if (all.first_bad != SIZE_MAX) refuse_row(problem, all.first_bad);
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

  std::vector<glm::dvec3> points;
  points.reserve(units_sample_size);
  for (const std::size_t row : spread_indices(rows, units_sample_size))
    points.push_back(problem.position(row));
  const Units units = choose_units(points, summary.heaviest, parameters.gravitational_constant,
                                   stated_softening(softened).value_or(parameters.softening));
  if (!((summary.farthest + glm::length(units.origin)) / units.length < LARGEST_VALUE))
    throw InputError("a position is over 1e18 times as far away as the rest; correct or remove it");
  Gravity gravity = gravity_in(units, parameters, rows, summary.massive);
  if (parameters.own_softenings) gravity.take_softenings(softened, parameters, units.length);
  return {units, std::make_shared<const Palette>(), Physics{parameters, gravity, rows}};
}

}  // namespace polyglow
