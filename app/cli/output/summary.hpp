// What commands print about a simulation.
#pragma once

#include "app/engine/simulation.hpp"
#include "app/io/reports/json.hpp"

namespace polyglow {

struct Outcome {
  std::optional<Totals> totals;  ///< These are the final totals, if they were measured.
  double seconds_per_step = 0;
  std::optional<double> force_error{};
  /// The mean over the steps that were timed. By default it is that of the latest steps.
  std::optional<double> particle_steps_per_step{};
};

/// Prints a warning to standard error if the tree missed its accuracy.
void warn_of_force_error(const Simulation& simulation, const Outcome& outcome);
/// Prints that warning, and then the summary to standard output, as JSON or as text. Every rank must call it,
/// and rank 0 prints.
void print_summary(const Simulation& simulation, const Outcome& outcome, bool json);

/// Prints the same JSON for a series that was played.
void print_playback_summary(const ParticleSystem& playback);

Json to_json(const std::vector<WorkerReport>& workers);
Json to_json(const std::vector<ErrorWarning>& warnings);

}  // namespace polyglow
