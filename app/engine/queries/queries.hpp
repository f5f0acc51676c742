// Questions about a system that is spread over workers. Each says what to compute on a shard, and how to
// combine the parts so that the split cannot show. All are collective, and change no step.
#pragma once

#include "app/engine/workers/deployment.hpp"

namespace polyglow {

/// Returns the wanted particles in device units, in input order. `input_indices` must be sorted. With
/// `as_drawn`, they have the smoothing lengths of a picture.
std::vector<SampledParticle> sample_particles(Deployment& workers, std::span<const std::size_t> input_indices,
                                              bool as_drawn = false);

/// Joins the samples of this process's workers to those of all others, in input order.
std::vector<SampledParticle> join_samples(Deployment& workers,
                                          std::span<const std::vector<SampledParticle>> by_worker);

/// Returns the input index of the visible particle that a pixel points at. Pixels are counted from the bottom
/// left.
std::optional<std::size_t> find_particle_at(Deployment& workers, const View& view, const Marks& marks,
                                            glm::dvec2 pixel);

/// Returns the particles that the view shows and the query accepts. They must all be in this process.
Tag select_particles(Deployment& workers, const TagQuery& query, const View& view, const Marks& marks);

/// Returns the energy, the momenta and the mass. The potentials in the state, external ones too, must be
/// current.
ExactTotals sum_totals(Deployment& workers);

/// Returns the structure of a system of so many particles, in the input's units.
Structure measure_structure(Deployment& workers, std::size_t count, const Units& units);

/// Returns the whole system's answer to a ShellQuery or a ProfileQuery.
template <typename Query>
auto sum_shells(Deployment& workers, const Query& query) {
  const auto parts = workers.gather([query](Worker& worker) { return worker.analysis().sum_shells(query); });
  auto all = parts.front();
  for (const auto& part : std::span(parts).subspan(1))
    std::ranges::transform(all, part, all.begin(), std::plus());
  return all;
}

/// Returns the Lagrangian radii of a component, or of ANY_COMPONENT, in the input's units. Its centre and its
/// mass are in those of the devices.
std::vector<double> measure_radii(Deployment& workers, const Units& units, glm::dvec3 centre, double mass,
                                  std::size_t component);

/// Decides whether a run in single precision needs residues, given a step of that length in device units.
/// Returns nothing if stopped.
std::optional<PrecisionChoice> find_needed_precision(Deployment& workers, const Physics& physics,
                                                     double time_step, const std::stop_token& stop);

/// Makes the host's state the rows of this process's workers. The system has `whole_count` in all.
void download_state(Deployment& workers, const std::shared_ptr<HostState>& state, std::size_t whole_count);

}  // namespace polyglow
