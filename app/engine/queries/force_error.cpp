#include "app/engine/queries/force_error.hpp"

#include <cfloat>
#include <glm/geometric.hpp>

#include "app/engine/queries/queries.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {

ForceErrorSample::ForceErrorSample(Deployment& workers, const Physics& physics, Reference reference,
                                   std::size_t first)
    : workers_(workers),
      physics_(physics),
      reference_(reference),
      indices_(spread_indices(physics.count - first, 2048)) {
  for (std::size_t& index : indices_) index += first;
}

std::optional<double> ForceErrorSample::measure(const std::stop_token& stop) {
  const auto by_worker =
      workers_.pool().ask([wanted = indices_](Worker& worker) { return worker.sample(wanted, false); });
  const std::vector<SampledParticle> sample = join_samples(workers_, by_worker);
  if (truth_.empty() &&
      !(reference_ == Reference::direct ? sum_directly(sample, stop) : walk_for(by_worker, stop)))
    return std::nullopt;
  SampleForces found(sample.size());
  std::ranges::transform(sample, found.begin(), &SampledParticle::acceleration);
  return error_of(found);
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
  const auto parts = workers_.ask_unless_stopped([by_worker, stop](Worker& worker) {
    std::vector<cl_uint> rows;
    std::vector<float> sizes;
    for (const SampledParticle& own : by_worker[worker.rank()]) {
      rows.push_back(static_cast<cl_uint>(own.row));
      // An infinite size would mean that it is not wanted.
      sizes.push_back(static_cast<float>(std::fmin(glm::length(own.acceleration), FLT_MAX)));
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
  std::vector<double> errors;
  for (std::size_t k = 0; k < found.size(); ++k) {
    const double error = glm::distance(found[k], truth_[k]);
    errors.push_back(error == 0 ? 0 : error / glm::length(truth_[k]));
  }
  return quantile(std::move(errors), 0.99);
}

}  // namespace polyglow
