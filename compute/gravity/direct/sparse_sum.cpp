#include "compute/gravity/direct/sparse_sum.hpp"

#include <bit>
#include <glm/vec4.hpp>

namespace polyglow {
namespace {

/// One pull may be far larger than the last sum of them all.
constexpr double headroom = 1024;
/// In place of a row, where a note is padded.
constexpr cl_uint no_row = CL_UINT_MAX;

/// As kernels/gravity/direct/sparse.cl lists a target.
constexpr std::size_t target_quads = 3;

SampledParticle specimen_of(const Quad& place, const Quad& rest) {
  const glm::dvec4 at = std::bit_cast<glm::vec4>(place);
  const glm::dvec4 residue = std::bit_cast<glm::vec4>(rest);
  return {.position = at + residue, .acceleration = {headroom * at.w, 0, 0}, .softening = residue.w};
}

/// Collective: the sum of every member's.
std::optional<ExactPulls> added_up(std::optional<ExactPulls> own, std::size_t size,
                                   DeviceExchange& exchange) {
  if (exchange.alone()) return own;
  std::vector<Quad> note(size / 2);
  if (own) std::memcpy(note.data(), own->data(), std::span(note).size_bytes());
  const auto notes = exchange.all_gather(own.has_value(), note);
  if (!notes) return std::nullopt;
  ExactPulls parts(2 * notes->size());
  std::memcpy(parts.data(), notes->data(), std::span(parts).size_bytes());
  ExactPulls total(size);
  add_pulls(total, parts);
  return total;
}

}  // namespace

SparseSum::SparseSum(const Device& device, const Gravity& gravity, KernelForm form)
    : device_(device),
      gravity_(gravity),
      sums_(device, gravity, form),
      program_(device.build("sparse.cl", Precision::fp32, extended_define(gravity.extended))),
      list_targets_(program_, "list_targets"),
      deliver_(program_, "deliver_to_targets"),
      listed_(device.allocate(sizeof(cl_uint))),
      targets_(device.allocate(target_quads * most_targets * sizeof(Quad))),
      found_(device.allocate(most_targets * sizeof(Quad))) {}

std::vector<Quad> SparseSum::list_targets(const Shard& state, std::size_t due) {
  if (due == 0) return {};
  device_.fill(listed_, cl_uint{0}, 0, sizeof(cl_uint));
  device_.launch(list_targets_, {state.count()}, state.strengths(), state.next_positions(),
                 state.next_position_residues(), state[Column::velocity], state.count(), listed_, targets_);
  return device_.read_all<Quad>(targets_, target_quads * due);
}

bool SparseSum::evaluate(const Shard& state, const Evaluation& evaluation, DeviceExchange& exchange,
                         LaunchScheduler& scheduler) {
  const std::size_t due = evaluation.due.value();
  std::vector<Quad> note = list_targets(state, due);
  note.resize(target_quads * evaluation.all_due, {no_row});
  const auto notes = exchange.alone() ? note : exchange.all_gather(true, note);
  if (!notes) return false;

  std::vector<SampledParticle> samples;
  std::size_t first_own = 0;
  for (std::size_t k = 0; k < notes->size(); k += target_quads) {
    if (k == exchange.self() * note.size()) first_own = samples.size();
    if ((*notes)[k + 2][0] != no_row) samples.push_back(specimen_of((*notes)[k], (*notes)[k + 1]));
  }
  const std::optional<ExactPulls> pulls =
      added_up(sums_.pulls(state.next_positions(), state.next_position_residues(), state, samples, scheduler),
               exact_pulls_size(samples.size()), exchange);
  if (!pulls) return false;

  std::vector<glm::vec4> found;
  for (std::size_t k = first_own; k < first_own + due; ++k)
    found.emplace_back(exact_acceleration(samples[k], k, *pulls, gravity_), 0);
  device_.write(found_, 0, due * sizeof(glm::vec4), found.data());
  device_.launch(deliver_, {due}, targets_, found_, due, state.next_forces());
  return true;
}

}  // namespace polyglow
