#include "compute/gravity/direct/sparse_sum.hpp"

#include <bit>
#include <glm/vec4.hpp>

namespace polyglow {
namespace {

/// The fixed point's scale is this many times the last acceleration, since one term may be far larger than
/// the sum.
constexpr double headroom = 1024;
/// kernels/gravity/direct/sparse.cl writes this many quads for each target.
constexpr std::size_t target_quads = 3;

SampledParticle target_of(const Quad& place, const Quad& rest) {
  const glm::dvec4 at = std::bit_cast<glm::vec4>(place);
  const glm::dvec4 residue = std::bit_cast<glm::vec4>(rest);
  return {.position = at + residue, .acceleration = {headroom * at.w, 0, 0}, .softening = residue.w};
}

/// Collective: the sum of every member's part, or nothing if any member has none.
std::optional<ExactAccelerations> all_reduce(std::optional<ExactAccelerations> own, std::size_t size,
                                             DeviceExchange& exchange) {
  if (exchange.alone()) return own;
  std::vector<Quad> message(size / 2);
  if (own) std::memcpy(message.data(), own->data(), std::span(message).size_bytes());
  const auto gathered = exchange.all_gather(own.has_value(), message);
  if (!gathered) return std::nullopt;
  ExactAccelerations parts(2 * gathered->size());
  std::memcpy(parts.data(), gathered->data(), std::span(parts).size_bytes());
  ExactAccelerations total(size);
  add_accelerations(total, parts);
  return total;
}

}  // namespace

SparseSum::SparseSum(const Device& device, const Gravity& gravity, KernelForm form)
    : device_(device),
      gravity_(gravity),
      sums_(device, gravity, form),
      program_(device.build("sparse.cl", Precision::fp32, extended_define(gravity.extended))),
      list_targets_(program_, "list_targets"),
      scatter_forces_(program_, "scatter_forces"),
      listed_(device.allocate(sizeof(cl_uint))),
      targets_(device.allocate(target_quads * most_targets * sizeof(Quad))),
      found_(device.allocate(most_targets * sizeof(Quad))) {}

std::vector<Quad> SparseSum::list_targets(const Shard& state, std::size_t due) {
  if (due == 0) return {};
  device_.fill(listed_, cl_uint{0}, 0, sizeof(cl_uint));
  device_.launch(list_targets_, {state.count()}, state.acceleration_sizes(), state.next_positions(),
                 state.next_position_residues(), state[Column::velocity], state.count(), listed_, targets_);
  return device_.read_all<Quad>(targets_, target_quads * due);
}

bool SparseSum::evaluate(const Shard& state, const Evaluation& evaluation, DeviceExchange& exchange,
                         LaunchScheduler& scheduler) {
  const std::size_t due = evaluation.due.value();
  const std::vector<Quad> own = list_targets(state, due);
  const auto gathered = exchange.alone() ? own : exchange.all_gather(true, own);
  if (!gathered) return false;

  std::vector<SampledParticle> samples;
  for (std::size_t k = 0; k < gathered->size(); k += target_quads)
    samples.push_back(target_of((*gathered)[k], (*gathered)[k + 1]));
  std::size_t first_own = 0;
  for (std::size_t member = 0; member < exchange.self(); ++member)
    first_own += exchange.note(member).size() / target_quads;

  const std::optional<ExactAccelerations> total = all_reduce(
      sums_.accelerations(state.next_positions(), state.next_position_residues(), state, samples, scheduler),
      exact_sum_size(samples.size()), exchange);
  if (!total) return false;

  std::vector<glm::vec4> found;
  for (std::size_t k = first_own; k < first_own + due; ++k)
    found.emplace_back(exact_acceleration(samples[k], k, *total, gravity_), 0);
  device_.enqueue_write(found_, 0, std::as_bytes(std::span(found)));
  device_.launch(scatter_forces_, {due}, targets_, found_, due, state.next_forces());
  return true;
}

}  // namespace polyglow
