#include "app/engine/queries/force_error.hpp"

#include <cfloat>
#include <cmath>
#include <glm/geometric.hpp>

#include "app/engine/queries/queries.hpp"
#include "compute/model/run/digest.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

SampleForces accelerations_of(std::span<const SampledParticle> sample) {
  SampleForces found(sample.size());
  std::ranges::transform(sample, found.begin(), &SampledParticle::acceleration);
  return found;
}

}  // namespace

ForceErrorSample::ForceErrorSample(Deployment& workers, const Physics& physics, Reference reference,
                                   std::size_t first)
    : workers_(workers),
      physics_(physics),
      reference_(reference),
      indices_(spread_indices(physics.count - first, 2048)) {
  // In a lattice, evenly spread indices would all lie on the borders of the tree's largest cells.
  const std::size_t gap = physics.gravity.periodic ? (physics.count - first) / indices_.size() : 1;
  for (std::size_t& index : indices_) index += first + mix_digest(index, 1) % gap;
}

std::optional<double> ForceErrorSample::measure(const std::stop_token& stop) {
  const auto by_worker =
      workers_.pool().ask([wanted = indices_](Worker& worker) { return worker.sample(wanted, false); });
  const std::vector<SampledParticle> sample = join_samples(workers_, by_worker);
  if (truth_.empty()) {
    if (!(reference_ == Reference::direct ? sum_directly(sample, stop) : walk_for(by_worker, stop)))
      return std::nullopt;
    if (physics_.gravity.periodic) add_far_field(sample);
  }
  return error_of(accelerations_of(sample));
}

double ForceErrorSample::typical_size() const {
  return floor_for(accelerations_of(sample_particles(workers_, indices_)));
}

/// Returns the size below which an acceleration's error is relative to that size, and not to itself.
double ForceErrorSample::floor_for(const SampleForces& forces) const {
  if (!physics_.gravity.periodic) return 0;
  double squares = 0;
  for (const glm::dvec3& own : forces) squares += glm::dot(own, own);
  return std::max(std::sqrt(squares / static_cast<double>(forces.size())), least_size_);
}

void ForceErrorSample::add_far_field(std::span<const SampledParticle> sample) {
  FarMoments parts;
  for (const FarMoments& part :
       workers_.pool().ask([](Worker& worker) { return worker.forces().far_moments(); }))
    parts.insert(parts.end(), part.begin(), part.end());
  const FarSeries series(physics_.gravity, physics_.count);
  const std::vector<double> potential = series.potential(workers_.cluster().gather(parts));
  for (std::size_t k = 0; k < sample.size(); ++k)
    truth_[k] += series.images().acceleration(potential, sample[k].position());
}

std::optional<double> ForceErrorSample::measure(const SampleForces& probed, const std::stop_token& stop) {
  std::vector<SampledParticle> sample;
  sample.reserve(probed.size());
  for (std::size_t k = 0; k < probed.size(); ++k)
    sample.push_back({.input_index = indices_[k], .acceleration = probed[k], .row = indices_[k]});
  if (truth_.empty() && !walk_for({sample}, stop)) return std::nullopt;
  return error_of(probed);
}

bool ForceErrorSample::sum_directly(const std::vector<SampledParticle>& sample, const std::stop_token& stop) {
  const auto parts = workers_.ask_unless_stopped(
      [sample, stop](Worker& worker) { return worker.forces().sum_exactly(sample, stop); });
  if (!parts) return false;
  ExactAccelerations own(parts->front().size());
  for (const ExactAccelerations& part : *parts) add_accelerations(own, part);
  ExactAccelerations all(own.size());
  add_accelerations(all, workers_.cluster().gather(own));
  truth_ = exact_accelerations(sample, all, physics_.gravity);
  return true;
}

bool ForceErrorSample::walk_for(const std::vector<std::vector<SampledParticle>>& by_worker,
                                const std::stop_token& stop) {
  const double least = physics_.gravity.periodic ? typical_size() : 0;
  const auto parts = workers_.ask_unless_stopped([by_worker, least, stop](Worker& worker) {
    std::vector<cl_uint> rows;
    std::vector<float> sizes;
    for (const SampledParticle& own : by_worker[worker.rank()]) {
      rows.push_back(static_cast<cl_uint>(own.row));
      // An infinite size would mean that it is not wanted.
      sizes.push_back(static_cast<float>(std::fmin(std::max(glm::length(own.acceleration), least), FLT_MAX)));
    }
    return worker.forces().find_reference(rows, sizes, stop);
  });
  if (!parts) return false;
  std::vector<std::vector<SampledParticle>> exact = by_worker;
  for (std::size_t worker = 0; worker < exact.size(); ++worker) {
    for (std::size_t k = 0; k < exact[worker].size(); ++k)
      exact[worker][k].acceleration = (*parts)[worker][k];
  }
  for (const SampledParticle& own : join_samples(workers_, exact)) truth_.push_back(own.acceleration);
  return true;
}

double ForceErrorSample::error_of(const SampleForces& found) const {
  const double least = floor_for(truth_);
  std::vector<double> errors;
  for (std::size_t k = 0; k < found.size(); ++k) {
    const double error = glm::distance(found[k], truth_[k]);
    errors.push_back(error == 0 ? 0 : error / std::max(glm::length(truth_[k]), least));
  }
  return quantile(std::move(errors), 0.99);
}

}  // namespace polyglow
