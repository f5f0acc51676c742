#include "compute/settings/automatic/softening_choice.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "compute/model/physics/softening.hpp"
#include "compute/model/ranks/collectives.hpp"
#include "compute/settings/survey/time_scales.hpp"

namespace polyglow {
namespace {

std::string softening_reason(const Survey& survey, std::span<const double> own,
                             const Parameters& parameters) {
  const FoundComponent* largest_of_points = nullptr;
  std::size_t points = 0;
  std::size_t smooth = 0;
  bool given = false;
  std::vector<std::size_t> examples;
  for (const FoundComponent& component : survey.components()) examples.push_back(component.probes.front());
  const auto givens = survey.system().slice().pick(examples, [&](std::size_t row) {
    return given_softening(survey.system().particles, row, own, parameters);
  });
  for (std::size_t place = 0; place < givens.size(); ++place) {
    const FoundComponent& component = survey.components()[place];
    if (givens[place]) {
      given = true;
      ++smooth;
      continue;
    }
    if (component.nature == Nature::samples) ++smooth;
    if (!component.point_masses()) continue;
    points += component.count;
    if (largest_of_points == nullptr || component.count > largest_of_points->count)
      largest_of_points = &component;
  }
  const char* samples = given ? "each smooth component has the one given, or one from its own spacing"
                              : "each smooth component has one from its own spacing";
  if (largest_of_points == nullptr) return smooth > 0 ? samples : "tracers need none of their own";
  const std::string_view words = describe_nature(largest_of_points->nature);
  return smooth > 0 ? fmt::format("{}; {}: {} of the particles", samples, words, points)
                    : fmt::format("the particles are {}", words);
}

/// For some rows of this rank's slice, the input index of the particle whose gravity each must feel with no
/// further softening.
struct Primaries {
  std::vector<std::size_t> rows;
  std::vector<std::size_t> indices;
};

/// Finds the primaries of the point masses and tracers in a batch of rows that `is_wanted` accepts, if they
/// have any.
template <typename IsWanted>
Primaries find_primaries(const Survey& survey, Share batch, const IsWanted& is_wanted) {
  const Snapshot& system = survey.system();
  std::vector<std::size_t> rows;
  for (std::size_t row = batch.first; row < batch.end(); ++row) {
    if (is_wanted(row)) rows.push_back(row);
  }
  std::vector<PartnerSearch> searches(rows.size());
  for_each_index(rows.size(), 16384, [&](std::size_t k) { searches[k].from = point_of(system, rows[k]); });
  survey.tree().search(searches);
  Primaries primaries;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    if (!searches[k].partner) continue;
    primaries.rows.push_back(rows[k]);
    primaries.indices.push_back(*searches[k].partner);
  }
  const std::vector<double> masses = fetch_rows(system.slice(), primaries.indices,
                                                [&](std::size_t row) { return system.particles[row].mass; });
  for (std::size_t k = 0; k < masses.size(); ++k) {
    const std::size_t row = primaries.rows[k];
    const FoundComponent& component = survey.component_of(row);
    const bool passing = component.nature == Nature::orbiting && masses[k] < 16 * system.particles[row].mass;
    if (passing) primaries.indices[k] = component.central_body;
  }
  return primaries;
}

bool borrows_softening(const FoundComponent& component) {
  return component.nature == Nature::tracers ||
         (component.point_masses() && component.count <= few_in_species);
}

/// Returns the lesser of two lengths, of which 0 stands for none.
double lesser_length(double a, double b) {
  return a > 0 && b > 0 ? std::min(a, b) : std::max(a, b);
}

void adopt_softenings(std::vector<double> lengths, const Slice& slice, Parameters& parameters) {
  const auto [least, most] = std::ranges::minmax(lengths);
  parameters.softening = slice.ranks().least(least);
  const bool varied = parameters.softening < slice.ranks().most(most);
  parameters.chosen_softenings = varied ? SharedList(std::move(lengths), slice) : SharedList();
}

}  // namespace

void choose_softenings(const Survey& survey, std::span<const double> own, Parameters& parameters) {
  const Particles& particles = survey.system().particles;
  const Slice slice = survey.system().slice();
  const auto plain = [&](std::size_t row) {
    return given_softening(particles, row, own, parameters).value_or(survey.component_of(row).softening);
  };
  std::vector<double> lengths(particles.size());
  for_each_index(particles.size(), 4096, [&](std::size_t row) { lengths[row] = plain(row); });
  const auto borrows = [&](std::size_t row) {
    return borrows_softening(survey.component_of(row)) && !given_softening(particles, row, own, parameters);
  };
  // Where nothing is softened, there is nothing to borrow.
  if (std::ranges::any_of(survey.components(), borrows_softening) &&
      slice.ranks().any(std::ranges::max(lengths) > 0)) {
    in_batches(slice, particles.size(), [&](Share batch) {
      const auto [rows, primaries] = find_primaries(survey, batch, borrows);
      const std::vector<double> lent = fetch_rows(slice, primaries, plain);
      for (std::size_t k = 0; k < rows.size(); ++k) lengths[rows[k]] = std::max(lengths[rows[k]], lent[k]);
    });
  }
  std::string& reason = parameters.automatic.softening_reason;
  reason = softening_reason(survey, own, parameters);
  if (std::ranges::any_of(survey.components(), [](const FoundComponent& component) {
        return component.point_masses() && component.softening > 0;
      }))
    reason += "; they start cold, and a tiny softening keeps them from colliding";
  adopt_softenings(std::move(lengths), slice, parameters);
}

void soften_point_masses(const Survey& survey, std::span<const double> own, Parameters& parameters) {
  const Particles& particles = survey.system().particles;
  const Slice slice = survey.system().slice();
  const auto is_open = [&](std::size_t row) {
    return survey.component_of(row).nature != Nature::samples &&
           softening_of(particles, row, own, parameters) == 0 &&
           !given_softening(particles, row, own, parameters);
  };
  std::vector<double> lengths(particles.size());
  for_each_index(particles.size(), 4096,
                 [&](std::size_t row) { lengths[row] = softening_of(particles, row, own, parameters); });
  bool found = false;
  in_batches(slice, particles.size(), [&](Share batch) {
    const Primaries primaries = find_primaries(survey, batch, is_open);
    const Particles bodies =
        fetch_rows(slice, primaries.indices, [&](std::size_t row) { return particles[row]; });
    std::vector<Addressed<double>> needs(bodies.size());
    for_each_index(bodies.size(), 4096, [&](std::size_t k) {
      const std::size_t row = primaries.rows[k];
      const double approach = expected_approach(particles[row], bodies[k], parameters.gravitational_constant);
      // Powers of two keep the number of different softenings small.
      needs[k] = {primaries.indices[k], std::ldexp(1.0, std::ilogb(approach / 50))};
      lengths[row] = lesser_length(lengths[row], needs[k].value);
    });
    found = found || !needs.empty();
    // A pair has the larger of its softenings, so a central body takes the least that any of its orbiters
    // needs.
    send_to_rows(slice, needs, [&](std::size_t row, double needed) {
      if (is_open(row)) lengths[row] = lesser_length(lengths[row], needed);
    });
  });
  if (!slice.ranks().any(found)) return;
  Automatic& automatic = parameters.automatic;
  if (std::exchange(automatic.inputs_softening, false) || automatic.softening_reason.empty())
    automatic.softening_reason = "there are point masses";
  automatic.softening_reason += "; leapfrog softens them by a fiftieth of their closest approach";
  adopt_softenings(std::move(lengths), slice, parameters);
}

}  // namespace polyglow
